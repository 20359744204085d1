"""The target for archives that a sender's files may be."""

from git_gage.core import objects
from git_gage.core.errors import Refused
from git_gage.core.secrets.archives import Archives
from tests.fuzz import Target
from tests.sending.archives import PACKERS


def search(data):
    findings, names = Archives(["Project Bluebird"]).search("file", objects.of(objects.BLOB, data))
    assert not any("\0" in name or ".." in name.split("/") for name in names)
    if findings:
        raise Refused("secret", "found", "")


def _seeds():
    files = {"app/notes.txt": b"some words\n" * 9, "word/document.xml": b"<w:p>a &amp; b</w:p>", "é" * 60: b""}
    nested = {"inner.zip": PACKERS["zip"](files), "inner.tgz": PACKERS["tar.gz"](files)}
    return [pack(each) for pack in PACKERS.values() for each in (files, nested)]


TARGETS = {"archive": Target(search, _seeds)}
