"""Filters whose names say nothing of what they do."""

import pytest

from tests.sending.test_selection import left_out
from tests.sending.test_sending import SEND, paths

WIP = (*SEND, "--wip", "--dry-run")
FOLDER = (*SEND, "--file", "data", "--dry-run")
TEXT = "name: the plain words of the file\nkept: $Date: Monday $ hello\n"
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"
ENCRYPTING = {
    "armoured": ("base64", "base64 -d"),
    "salted": ("head -c 18 /dev/urandom | base64; base64", "tail -n +2 | base64 -d"),
    "its own inverse": (ROT13, ROT13),
    "one way": ("base64", "cat"),
    "values only": ("sed s/plain/ENC0cGxhaW4/", "sed s/ENC0cGxhaW4/plain/"),
}
ORDINARY = {
    "stripping": ("sed s/hello/null/", "cat"),
    "keywords": ("sed 's/Date: Monday /Date/'", "sed 's/Date/Date: Monday /'"),
    "formatting": ("tr ' ' '\\t'", "tr '\\t' ' '"),
    "compressing": ("gzip -n", "gzip -df"),
    "idle": ("cat", "cat"),
}


def set_up(person, clean, smudge):
    person.write(".git/info/attributes", "data/** filter=box\n")
    person.git("config", "filter.box.clean", clean), person.git("config", "filter.box.smudge", smudge)


@pytest.mark.parametrize("kind", ENCRYPTING)
def test_plaintext_committed_before_the_filter_stays_and_ciphertext_goes(alice, kind):
    alice.write("data/early", TEXT), alice.commit(), set_up(alice, *ENCRYPTING[kind])
    alice.write("data/early", f"{TEXT}more\n"), alice.write("data/late", TEXT), alice.commit()
    alice.write("data/new", TEXT)
    result = alice.json(*WIP)
    assert result["changes"]["paths"] == ["data/late", "data/new"]
    assert left_out(result)["data/early"] == "box should encrypt it, but git holds it as plaintext"
    assert sorted(left_out(alice.json(*FOLDER, "-m", "m"))) == ["data/early", "data/late", "data/new"]


def test_plaintext_stays_once_its_file_is_gone(alice):
    alice.write("data/early", TEXT), alice.write("code"), alice.commit(), set_up(alice, *ENCRYPTING["salted"])
    alice.git("rm", "--quiet", "--force", "data/early"), alice.commit()
    assert alice.json(*WIP)["changes"]["paths"] == ["code"]


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_filter_holds_nothing_back(alice, kind):
    alice.write("data/early", TEXT), alice.commit(), set_up(alice, *ORDINARY[kind])
    alice.write("data/early", f"{TEXT}more\n"), alice.commit(), alice.write("data/new", TEXT)
    assert alice.json(*WIP)["changes"]["paths"] == paths(alice.json(*FOLDER)) == ["data/early", "data/new"]


@pytest.mark.parametrize(
    ("stored_by", "now", "goes"),
    [("base64", "", False), ("base64", "cat", False), (None, "", False), ("cat", "", True)],
    ids=["not set up", "locked", "nothing to judge by", "readable"],
)
def test_a_filter_that_is_not_at_work_is_judged_by_what_the_repository_holds(alice, stored_by, now, goes):
    if stored_by:
        set_up(alice, stored_by, "cat"), alice.write("data/old", TEXT), alice.commit(), alice.git("push", "--quiet")
    set_up(alice, now, now), alice.write("data/new", TEXT), alice.write("code")
    assert ("data/new" in alice.json(*WIP)["changes"]["paths"]) == goes
    assert ("data/new" in paths(alice.json(*FOLDER, "-m", "m"))) == goes


def test_notebooks_and_lfs_files_go_where_their_filter_is_not_set_up(alice):
    alice.write(".git/info/attributes", "*.ipynb filter=tidy\n*.nb filter=nbstripout\n*.bin filter=lfs ident\n")
    names = ["data/a.bin", "data/a.ipynb", "data/a.nb"]
    for name in names:
        alice.write(name, '{"cells": []}')
    assert alice.json(*WIP)["changes"]["paths"] == paths(alice.json(*FOLDER)) == names


def test_another_repositorys_filter_is_never_run(alice):
    alice.git("init", "--quiet", "data"), alice.write("data/.gitattributes", "a filter=box\n"), alice.write("data/a")
    alice.git("-C", "data", "config", "filter.box.clean", "touch ran; cat")
    assert "data/a" in left_out(alice.json(*FOLDER)) and not (alice.repo / "data/ran").exists()
