"""`apply` where git does more than copy blobs into files: filters, and sparse and partial clones."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.mcp.hosts import Host
from tests.support.people import git
from tests.support.trees import snapshot

both_ways = pytest.mark.parametrize("flags", [[], ["--here"]], ids=["worktree", "here"])


def needs(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def share(alice, bob):
    alice.commit(), alice.git("push", "--quiet"), bob.git("pull", "--quiet")


def applied(bob, identifier, flags):
    done = bob.json("apply", identifier, *flags)
    return Path(done["worktree"]), {each["path"]: each["filter"] for each in done["unfiltered"]}


@pytest.fixture
def with_lfs(alice, bob):
    needs("git-lfs")
    alice.git("lfs", "install"), alice.git("lfs", "track", "*.bin")
    alice.write("edited.bin", "old"), alice.write("pushed.bin", "pushed"), share(alice, bob)
    alice.git("lfs", "track", "*.psd"), alice.write("new.psd", "new"), alice.write("zz.py"), alice.commit()
    alice.write("edited.bin", "edited"), alice.write("copy.psd", "pushed")
    return alice.hand(bob, "--wip")


@both_ways
def test_code_arrives_without_the_lfs_content_that_was_never_pushed(alice, bob, with_lfs, flags):
    root, unfiltered = applied(bob, with_lfs, flags)
    assert unfiltered == {"edited.bin": "lfs", "new.psd": "lfs"}
    assert [(root / name).read_text() for name in ("zz.py", "pushed.bin", "copy.psd")] == ["content\n", *["pushed"] * 2]
    assert git(root, "status", "-s") == " M edited.bin\n?? copy.psd"
    alice.git("push", "--quiet"), git(root, "lfs", "pull", "--include", "new.psd", "origin")
    assert (root / "new.psd").read_text() == "new"


def test_a_person_is_told_which_files_did_not_arrive_and_an_agent_how_many(bob, with_lfs, tmp_path):
    with Host(bob) as host:
        said = host.call("apply", id=with_lfs)
    assert "2 files did not arrive" in said and "new.psd" not in said and "edited.bin" not in said
    told = bob.run("apply", with_lfs, "--here").err
    assert all(words in told for words in ("2 files did not arrive", "new.psd", "edited.bin", "git lfs pull"))


@both_ways
@pytest.mark.parametrize("setting", [["--remove-section", "filter.lfs"], ["lfs.fetchexclude", "*"]])
def test_pointers_are_reported_where_lfs_does_not_even_try(bob, with_lfs, flags, setting):
    bob.git("config", "--global", *setting)
    (bob.repo / "edited.bin").unlink(), (bob.repo / "pushed.bin").unlink(), bob.git("checkout", ".")
    assert {"edited.bin", "new.psd"} <= applied(bob, with_lfs, flags)[1].keys()


@both_ways
def test_git_crypt_files_are_decrypted_where_the_key_is_and_reported_where_it_is_not(alice, bob, tmp_path, flags):
    needs("git-crypt")
    for command in (["init"], ["export-key", tmp_path / "key"]):
        subprocess.run(["git-crypt", *command], cwd=alice.repo, check=True)
    alice.write(".gitattributes", "*.enc filter=git-crypt diff=git-crypt\n")
    alice.write("same.enc", "same"), alice.write("edited.enc", "old"), share(alice, bob)
    subprocess.run(["git-crypt", "unlock", tmp_path / "key"], cwd=bob.repo, check=True)
    alice.write("edited.enc", "new"), alice.write("zz.py")
    root, unfiltered = applied(bob, alice.hand(bob, "--wip"), flags)
    if flags:
        assert not unfiltered and snapshot(root) == snapshot(alice.repo)
    else:
        assert unfiltered == {"edited.enc": "git-crypt", "same.enc": "git-crypt"}
        assert (root / "edited.enc").read_bytes().startswith(b"\0GITCRYPT")
    assert git(root, "status", "-s") == f"{' M' if flags else 'M '} edited.enc\n?? zz.py"


@both_ways
@pytest.mark.parametrize("required", ["true", "false"])
def test_a_missing_filter_does_not_keep_the_others_from_running(alice, bob, flags, required):
    alice.write("a.gone"), alice.write("b.upper"), alice.write("c.gone"), alice.commit(), alice.write("d.gone")
    bob.write(".git/info/attributes", "*.gone filter=gone\n*.upper filter=upper\n")
    settings = {"gone.smudge": "no-such-program", "gone.clean": "no-such-program", "gone.required": required}
    for name, value in (settings | {"upper.smudge": "tr a-z A-Z; echo", "upper.clean": "tr A-Z a-z | grep ."}).items():
        bob.git("config", f"filter.{name}", value)
    identifier = alice.hand(bob, "--wip")
    root, unfiltered = applied(bob, identifier, flags)
    assert sorted(unfiltered) == ["a.gone", "c.gone", "d.gone"]
    assert [(root / name).read_text() for name in ("a.gone", "b.upper")] == ["content\n", "CONTENT\n\n"]
    assert git(root, "status", "-s") == ("A  d.gone" if required == "true" else "?? d.gone")
    assert not flags or not bob.json("apply", identifier, "--here")["changed"]


@both_ways
def test_a_filter_that_is_a_script_in_the_tree_runs_although_the_attributes_change(alice, bob, flags):
    alice.write("upper.sh", "tr a-z A-Z"), alice.write(".gitattributes", "*.up filter=upper\n"), share(alice, bob)
    alice.write(".gitattributes", "*.up filter=upper\n*.bat eol=crlf\n"), alice.write("z.up"), alice.write("z.bat")
    alice.git("config", "filter.upper.clean", "cat"), bob.git("config", "filter.upper.smudge", "sh upper.sh")
    root, unfiltered = applied(bob, alice.hand(bob, "--wip"), flags)
    assert not unfiltered and [(root / name).read_bytes() for name in ("z.up", "z.bat")] == [
        b"CONTENT\n",
        b"content\r\n",
    ]


def test_diff_reads_a_blobless_clone_with_one_fetch(world, alice, bob, tmp_path):
    for number in range(5):
        alice.write(f"{number}", f"old {number}")
    alice.commit(), alice.git("push", "--quiet"), shutil.rmtree(bob.repo)
    git(world.origin, "config", "uploadpack.allowFilter", "true")
    git(world.folder, "clone", "--quiet", "--no-checkout", "--filter=blob:none", world.origin.as_uri(), bob.repo)
    for number in range(5):
        alice.write(f"{number}", "new")
    identifier, trace = alice.hand(bob, "--wip"), tmp_path / "trace"
    bob.git("config", "remote.origin.uploadpack", f"echo fetched >> {trace}; git upload-pack")
    for _ in range(2):
        assert "-old 4" in bob.run("diff", identifier).out
    assert trace.read_text() == "fetched\n"


@both_ways
@pytest.mark.parametrize("kind", ["--sparse-index", "--no-sparse-index", "--no-cone"])
def test_a_sparse_blobless_clone_stays_so_and_gets_the_uncommitted_files(world, alice, bob, flags, kind):
    for name in ("in/a", "out/committed", "out/edited", "out/deleted", "out/untouched", "far/untouched"):
        alice.write(name, name)
    alice.commit(), alice.git("push", "--quiet"), shutil.rmtree(bob.repo)
    git(world.origin, "config", "uploadpack.allowFilter", "true")
    git(world.folder, "clone", "--quiet", "--sparse", "--filter=blob:none", world.origin.as_uri(), bob.repo)
    bob.git("sparse-checkout", "set", kind, "in")
    alice.write("in/b"), alice.write("out/committed", "2"), alice.write("far/added"), alice.commit()
    alice.write("out/edited", "3"), alice.write("out/new"), (alice.repo / "out/deleted").unlink()
    identifier = alice.hand(bob, "--wip")
    root, _ = applied(bob, identifier, flags)
    assert set(snapshot(root)) - {"README.md"} == {"in/a", "in/b", "out/edited", "out/new"}
    assert git(root, "status", "-s", "--no-renames") == " D out/deleted\n M out/edited\n?? out/new"
    assert git(root, "sparse-checkout", "list") == "in"
    assert "-out/committed" in bob.run("diff", identifier).out
    missing = bob.git("rev-list", "--objects", "--missing=print", "origin/main")
    assert all(f"?{alice.git('rev-parse', f'HEAD:{top}/untouched')}" in missing for top in ("out", "far"))
