import ast
import hashlib
import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from git_gage.core.delegation import checkpoint, evidence, presentation, signed_decisions
from git_gage.core.delegation.signing import Signer
from git_gage.core.errors import Refused
from git_gage.demo import annex_forge as forge
from git_gage.ops.trust import authority
from tests.delegation.cast import grant, later

SCRIPT = Path(__file__).parents[2] / "docs" / "verify_evidence.py"


@pytest.fixture
def exported(owner, tmp_path):
    """Work that was allowed, three kinds that were refused, and a revocation."""
    agent, chain = forge.new_key(), owner.grant()
    below = forge.certify(Signer(owner.contractor), agent, chain)
    waiting = owner.work(agent, below)
    owner.take(owner.work(agent, below))
    owner.receive(owner.work(agent, below, forge.change([forge.added("docs/link", "120000")])))
    owner.receive(owner.work(agent, below, prover=lambda *_: [b"Not a proof."]))
    owner.receive(waiting)
    owner.revoke(chain)
    owner.accept(waiting)
    owner.person.run("reject", waiting.hops[0].commit.id)
    owner.person.run("evidence", "export", tmp_path / "evidence")
    return tmp_path / "evidence"


def audited(owner, folder, *flags, code=0):
    home = {"GIT_GAGE_HOME": str(folder.parent / "no-home")}
    return owner.person.json("evidence", "verify", folder, *flags, code=code, env=home, cwd=folder.parent)


def by_script(folder, *roots):
    return subprocess.run([sys.executable, "-I", SCRIPT, folder, *roots], capture_output=True, text=True)


def contents(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def sql(person, statement):
    with closing(sqlite3.connect(next(person.home.glob("*.db")))) as db, db:
        db.execute(statement)


def test_evidence_checks_with_no_home_changes_nothing_and_holds_no_content(owner, exported):
    before = contents(exported)
    audit = audited(owner, exported)
    assert [(c["stage"], c["reason"], c["attested_only"]) for c in audit["claims"]] == [
        *(("arrival", None, False), ("accept", None, False), ("arrival", "unsafe_change", True)),
        *(("arrival", "bad_proof", False), ("arrival", None, False), ("accept", "grant_revoked", False)),
    ]
    assert audit["ok"] and audit["roots"] == [owner.key.token] == [audit["signer"]]
    shown = owner.person.run("evidence", "verify", exported).out
    assert f"Relies on the root {owner.key.token}" in shown and "No root is pinned" in shown
    assert contents(exported) == before and not (exported.parent / "no-home").exists()
    assert not any(text in data for data in before.values() for text in (b"Synthetic", b"A step", b"Not a proof"))
    assert owner.person.error("evidence", "export", exported) == "file_exists"
    assert owner.person.error("evidence", "verify", owner.repo, code=2) == "no_evidence"


def test_one_claim_can_be_checked_by_itself(owner, exported):
    (claim,) = audited(owner, exported, "--claim", "6")["claims"]
    assert [each["claim"] for each in audited(owner, exported, "--claim", claim["id"][:16])["claims"]] == [5, 6]
    for typed in ("7", "", "nothing"):
        assert audited(owner, exported, "--claim", typed, code=2)["error"]["code"] == "unknown_claim"


def test_roots_and_the_signer_can_be_pinned(owner, exported):
    other = forge.new_key().public.token
    for pin in (f" '{owner.key.token}'\n", Signer(owner.secret).principal.text):
        assert audited(owner, exported, "--root", other, "--root", pin, "--signer", pin)["ok"]
    assert audited(owner, exported, "--root", other, code=1)["error"]["code"] == "unpinned_root"
    assert audited(owner, exported, "--root", other, "--claim", "1", code=1)["error"]["code"] == "unpinned_root"
    assert audited(owner, exported, "--signer", other, code=1)["error"]["code"] == "wrong_signer"
    assert audited(owner, exported, "--root", "owner", code=2)["error"]["code"] == "bad_token"


def test_any_changed_missing_or_added_file_is_noticed(owner, exported):
    chance = random.Random(5)
    for path, data in contents(exported).items():
        at = chance.randrange(len(data))
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        assert audited(owner, exported, code=1)["error"]
        path.unlink()
        assert audited(owner, exported, code=1)["error"]
        path.write_bytes(data)
    (exported / "receipts" / ".DS_Store").write_text("")
    assert audited(owner, exported)["ok"]
    shutil.copy(exported / "receipts/000001.json", exported / "receipts/000007.json")
    assert audited(owner, exported, code=1)["error"]["code"] == "evidence_changed"


def test_a_script_with_only_the_sdk_checks_the_same_evidence(owner, exported):
    imports = [
        node for node in ast.walk(ast.parse(SCRIPT.read_text())) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    modules = {getattr(node, "module", None) or alias.name for node in imports for alias in node.names}
    assert modules - sys.stdlib_module_names == {"ratify_protocol"}
    assert "ok: 2 chains, 6 receipts: 3 allowed, 3 refused" in by_script(exported, owner.key.token).stdout
    assert "FAILED: a pinned root" in by_script(exported, owner.contractor.public.token).stderr
    (exported / "receipts/000006.json").unlink()
    assert "FAILED" in by_script(exported, owner.key.token).stderr


def test_a_keeper_cannot_sign_that_a_bad_proof_was_good(owner, tmp_path, monkeypatch):
    built = owner.work(owner.contractor, owner.grant(), forge.change([forge.added("src/main.py")]))
    with monkeypatch.context() as patch:
        patch.setattr(presentation, "check", lambda *given, check=presentation.check: check(*given)._replace(fault=""))
        assert owner.take(built) == forge.PASSED
    owner.person.run("evidence", "export", tmp_path / "evidence")
    audit = audited(owner, tmp_path / "evidence", code=1)
    assert (audit["error"]["code"], audit["claims"][0]["allowed"]) == ("outside_grant", False)
    assert "FAILED: a proof" in by_script(tmp_path / "evidence", owner.key.token).stderr


def test_a_keeper_cannot_sign_that_a_good_proof_was_bad(owner, tmp_path, monkeypatch):
    def lying(*given, examine=authority.examine):
        checked, action = examine(*given)
        return checked._replace(fault="grant_expired"), action

    monkeypatch.setattr(authority, "examine", lying)
    owner.take(owner.work(owner.contractor, owner.grant()))
    owner.person.run("evidence", "export", tmp_path / "evidence")
    assert audited(owner, tmp_path / "evidence", code=1)["error"]["code"] == "not_reproduced"


def signed_anew(owner, folder, alter):
    index = json.loads((folder / evidence.INDEX).read_bytes())
    alter(index)
    (folder / evidence.INDEX).write_text(json.dumps(index))
    old = checkpoint.read((folder / evidence.CHECKPOINT).read_bytes())
    sha256 = hashlib.sha256((folder / evidence.INDEX).read_bytes()).hexdigest()
    new = checkpoint.sign(Signer(owner.secret), old.logs, old.revocations, sha256, signed_decisions.START, old.time)
    (folder / evidence.CHECKPOINT).write_bytes(new.raw)


def test_an_index_that_its_keeper_has_falsified_does_not_check(owner, exported):
    def swap_commits(index):
        index["bundles"][0]["commit"] = index["bundles"][1]["commit"]

    for number, (alter, code) in enumerate(
        (
            (swap_commits, "wrong_bundle"),
            (lambda index: index["decisions"][4].update(bundle=index["bundles"][0]["id"]), "wrong_proof"),
            (lambda index: index["decisions"][0].update(revocations=1), "grant_revoked"),
            (lambda index: index["bundles"][0].update(path="/docs"), "wrong_operation"),
            (lambda index: index["bundles"][0].update(path="/docs/\udcff"), "bad_proof"),
            (lambda index: index["decisions"].append(index["decisions"][0]), "evidence_changed"),
            (lambda index: index["decisions"].pop(), "log_cut"),
            (lambda index: index["revocations"].pop(), "evidence_changed"),
            (lambda index: index["files"].append({"name": "../secret", "sha256": ""}), "bad_evidence"),
        )
    ):
        copy = shutil.copytree(exported, exported.with_name(f"copy-{number}"))
        signed_anew(owner, copy, alter)
        assert audited(owner, copy, code=1)["error"]["code"] == code


def test_a_checkpoint_is_signed_by_both_halves_and_counts_no_less_than_nothing():
    signer, logs = (
        Signer(forge.new_key()),
        dict.fromkeys(("journal", "receipts"), checkpoint.Head(0, signed_decisions.START)),
    )
    signed, other = (checkpoint.sign(signer, logs, [], None, signed_decisions.START, moment) for moment in (1, 2))
    assert checkpoint.read_kept(signed.raw) == [signed]
    for half in ("ed25519", "ml_dsa_65"):
        for value in (json.loads(other.raw)["signature"][half], "QQ=\n=", "A"):
            fields = json.loads(signed.raw)
            fields["signature"][half] = value
            with pytest.raises(Refused, match="checkpoint is malformed"):
                checkpoint.read(json.dumps(fields).encode())
    with pytest.raises(Refused, match="checkpoint is malformed"):
        checkpoint.sign(signer, logs | {"journal": checkpoint.Head(-1, "")}, [], None, signed_decisions.START, 1)


def test_the_journal_records_each_kind_of_event_and_a_change_to_it_shows(cast):
    cast.owner.run("accept", cast.work())
    cast.owner.run("reject", cast.work())
    cast.owner.run("revoke", cast.grant, "--yes")
    events = {entry["event"] for entry in cast.owner.json("journal")["entries"]}
    assert events >= {"sent", "received", "accepted", "rejected", "confirmed", "granted", "revoked"}
    assert len(cast.owner.run("journal", "-n", "2").out.splitlines()) == 2
    assert cast.owner.json("journal", "verify")["receipts"] == 3
    sql(cast.owner, "UPDATE journal SET event = 'sent' WHERE event = 'granted'")
    assert cast.owner.error("journal", "verify") == cast.owner.error("checkpoint") == "journal_broken"


def test_the_other_party_can_tell_a_cut_journal(cast):
    kept = cast.world.folder / "kept.json"
    assert cast.contractor.error("checkpoint", "--from", "owner") == "no_checkpoint"
    cast.work()
    cast.owner.run("checkpoint", "--to", "contractor", "--yes")
    cast.owner.run("checkpoint", "--to", "contractor", "--yes")
    assert "CONTRADICTS" not in cast.contractor.run("pull").err
    kept.write_text(cast.contractor.run("checkpoint", "--from", "owner").out, encoding="utf-16")
    assert cast.owner.json("journal", "verify", "--checkpoint", kept)["checkpoints"] == 4
    assert cast.contractor.error("journal", "verify", "--checkpoint", kept) == "wrong_signer"

    sql(cast.owner, "DELETE FROM journal WHERE seq > 3")
    assert cast.owner.error("journal", "verify") == "log_cut"
    sql(cast.owner, "DELETE FROM checkpoints")
    assert cast.owner.json("journal", "verify")["ok"]
    assert cast.owner.error("journal", "verify", "--checkpoint", kept) == "log_cut"
    with later(5):
        cast.owner.run("checkpoint", "--to", "contractor", "--yes")
    assert "CONTRADICTS" in cast.contractor.run("pull").err


def test_an_export_shows_a_second_engagement_only_after_a_yes(cast, tmp_path):
    owner, contractor, client = cast.owner, cast.contractor, cast.world.person("client")
    cast.agents_work()
    for person in (owner, contractor):
        person.run("evidence", "export", tmp_path / f"one-{person.name}")
    for issuer, holder in ((owner, client), (client, contractor)):
        issuer.knows(holder), holder.knows(issuer), grant(issuer, holder)
    for person in (owner, contractor):
        ran = person.run("evidence", "export", tmp_path / "two", "--json", code=1)
        assert ran.json["error"]["code"] == "several_parties" and "  client" in ran.err
    assert not (tmp_path / "two").exists()
    owner.run("evidence", "export", tmp_path / "two", "--yes"), owner.run("evidence", "verify", tmp_path / "two")
