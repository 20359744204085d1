import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from git_gage.core import objects
from git_gage.core.secrets import archives
from git_gage.core.secrets.finding import TOO_BIG, UNOPENED
from tests.sending.archives import PACKERS, tarred, zipped
from tests.sending.test_never_send import WORD, refused
from tests.sending.test_sending import SEND, TOKEN, assert_nothing_stored
from tests.sending.test_waivers import findings, waiving

FILE = (*SEND, "--file", "backup", "--dry-run")


def found(data, name="backup", search=None):
    inside = (search or archives.Archives()).search(name, objects.of(objects.BLOB, data))
    return [(inner, finding.rule) for inner, finding in inside.findings]


@pytest.mark.parametrize("kind", PACKERS)
def test_names_and_contents_are_searched_in_each_kind_and_in_what_it_holds(kind):
    pack, secret = PACKERS[kind], {"./app/.env": b"A=1", "app/notes": f"\n{TOKEN}".encode()}
    assert found(pack({"fine.txt": b"words", ".env.example": b""})) == []
    assert [inner for inner, _ in found(pack(secret))] == ["app/.env", "app/notes"]
    assert [inner for inner, _ in found(pack({"in": pack(secret)}))] == ["in/app/.env", "in/app/notes"]


def test_a_compressed_file_is_known_by_either_of_its_names():
    named = io.BytesIO()
    with gzip.GzipFile(".env", "w", fileobj=named) as file:
        file.write(b"A=1")
    assert found(gzip.compress(b"A=1"), "old/.env.gz") == found(named.getvalue()) == [(".env", "an environment file")]


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_finding_in_an_archive_is_listed_once_and_can_be_waived(alice, kind):
    alice.write("backup", PACKERS[kind]({"app/notes": f"\n{TOKEN}".encode()}))
    (finding,) = findings(alice, *SEND, "--wip")
    assert (finding["place"], finding["line"]) == ("backup: app/notes", 2)
    assert_nothing_stored(alice)
    alice.run(*FILE, *waiving(finding["mark"])), alice.run(*FILE, *waiving("backup"))


def test_a_secret_in_an_entrys_name_is_not_printed(alice):
    alice.write("backup", gzip.compress(tarred({f"{TOKEN}/.env": b""})))
    assert TOKEN[8:] not in alice.run(*FILE, code=1).text


@pytest.mark.parametrize(
    "files",
    [
        {"word/document.xml": b"<w:p><w:t>Project&#160;Blue</w:t></w:r><w:r><w:t>bird</w:t></w:p>"},
        {f"{WORD}/a.sql": b""},
        {"app-1.0/customers/list.txt": b""},
    ],
    ids=["a document's words", "a name", "a path"],
)
def test_a_teams_rules_hold_inside_an_archive(alice, files):
    alice.git("config", "gage.neverSend", WORD), alice.git("config", "gage.neverSendPath", "/customers/")
    alice.git("config", "--add", "gage.neverSendPath", "*.sql"), alice.write("backup", zipped(files))
    assert refused(alice, *SEND, "--wip", *waiving("backup"))["hint"].endswith("--exclude backup")


def test_what_cannot_be_opened_is_a_finding():
    whole = zipped({"a": b"words"})
    encrypted = bytearray(whole)
    encrypted[whole.index(b"PK\1\2") + 8] |= 1
    others = zipped({"a": b"words"}, zipfile.ZIP_BZIP2), b"7z\xbc\xaf\x27\x1c", whole[:-30], gzip.compress(b"a")[:-4]
    for data in (bytes(encrypted), *others):
        assert found(data) == [("", UNOPENED)]


def test_size_depth_and_count_are_bounded_for_an_archive_and_for_a_handoff(monkeypatch):
    deep = b"words"
    for _ in range(7):
        deep = zipped({"a": deep})
    many = PACKERS["tar.xz"](dict.fromkeys(map(str, range(1500)), b""))
    for data in (gzip.compress(bytes(8_000_000)), deep, many):
        assert found(data) == [("", TOO_BIG)]
    monkeypatch.setattr(archives, "IN_ONE_HANDOFF", 150_000)
    search, data = archives.Archives(), gzip.compress(bytes(100_000))
    assert [found(data, search=search) for _ in range(2)] == [[], [("", TOO_BIG)]]


def test_what_is_past_a_bound_can_be_waived_unless_it_may_hide_what_is_forbidden(alice, monkeypatch):
    monkeypatch.setattr(archives, "IN_ONE_HANDOFF", 10)
    alice.write("backup", zipped({"a": b"words"}))
    waiver = waiving(findings(alice, *FILE)[0]["mark"])
    alice.run(*FILE, *waiver), alice.git("config", "gage.neverSend", WORD)
    alice.run(*FILE, *waiver, *waiving("backup"), code=1)


def test_the_readers_are_imported_only_for_an_archive():
    code = "import sys, git_gage.cli.send; sys.exit(bool({'zipfile', 'tarfile'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)
