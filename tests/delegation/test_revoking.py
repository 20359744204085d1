import pytest

from tests.delegation.cast import Cast, grant, publish, states, without_the_extra
from tests.faults import test_every_write as faults
from tests.faults.conftest import tripwire  # noqa: F401
from tests.support.people import Person


def test_revoking_stops_waiting_and_accepted_mail_and_every_sub_grant(cast):
    waiting, accepted = cast.work(), cast.agents_work()
    cast.owner.run("accept", accepted)
    done = cast.owner.json("revoke", cast.grant)
    assert done["sub_grants"] == [cast.sub_grant] and not done["delivered"]
    assert cast.owner.error("accept", waiting) == "grant_revoked"
    for command in (("apply",), ("extract", "out"), ("link",), ("forward", "--to", "contractor")):
        assert cast.owner.error(command[0], accepted, *command[1:]) == "grant_revoked"
    for command in ("open", "diff"):
        shown = cast.owner.json(command, accepted, code=1)
        assert shown["reason"] == "grant_revoked" and "Changed" not in shown["frame"]
    assert cast.owner.row(waiting)["subject"] is None

    assert cast.owner.json("revoke", cast.grant, "--yes")["delivered"] == ["contractor"]
    assert cast.owner.json("revoke", cast.grant, "--yes")["delivered"] == []
    cast.contractor.run("pull")
    assert set(states(cast.contractor).values()) == {"revoked"}
    sending = ("send", "--to", "owner", "-s", "s", "-m", "m")
    assert cast.contractor.error(*sending, "--grant", cast.grant) == "grant_revoked"
    assert not cast.owner.json("open", cast.contractor.hand(cast.owner))["withheld"]


def test_a_holder_cannot_revoke_their_own_grant(cast):
    assert cast.contractor.error("revoke", cast.grant, "--yes") == "not_issuer"


def test_a_revocation_counts_though_it_came_before_the_grant_and_without_the_extra(cast):
    identifier = cast.agents_work(pull=False)
    (envelope,) = (cast.owner.home / "drop").iterdir()
    held_back = envelope.rename(cast.world.folder / "held-back.gage")
    cast.contractor.git("pull", "--quiet")
    done = cast.contractor.json("revoke", cast.sub_grant, "--yes")
    assert (done["delivered"], done["file"]) == (["owner", "agent"], None)
    with without_the_extra():
        assert not cast.owner.json("pull")["refused"]
    cast.owner.run("receive", held_back)
    assert cast.owner.error("accept", identifier) == "grant_revoked"
    assert states(cast.owner) == {cast.grant: "active", cast.sub_grant: "revoked"}


def test_a_revocation_that_overtakes_its_grant_still_stops_it(cast):
    cast.contractor.run("request", "--to", "owner", "--path", "docs", "--scope", "write", "--yes")
    cast.owner.run("pull")
    file = cast.world.folder / "grant.gage"
    made = cast.owner.json("grant", "contractor", "--path=docs", "--scope=write", "--ttl=1d", "-y", "--out", file)
    cast.owner.run("revoke", made["grant"], "--yes")
    cast.contractor.run("pull")
    assert "no longer in force" in cast.contractor.run("receive", file).err


def test_colleagues_are_told_by_notice_and_by_the_repository(cast):
    told, untold = cast.colleague("told"), cast.colleague("untold")
    first, second = cast.work(to=told), cast.work(to=untold)
    assert cast.owner.json("revoke", cast.grant, "--yes")["delivered"] == ["contractor", "told", "untold"]
    assert "revoked grant" in told.run("pull").err
    assert told.error("accept", first) == "grant_revoked"
    publish(cast.owner)
    untold.git("pull", "--quiet")
    untold.git("sparse-checkout", "set", "docs")
    assert untold.error("accept", second) == "grant_revoked"
    untold.git("checkout", "--quiet", "HEAD~1")
    assert untold.error("accept", second) == "grant_revoked"


def test_a_list_that_cannot_be_read_stops_every_decision_and_a_rerun_mends_it(cast):
    identifier, other = cast.work(), grant(cast.owner, cast.contractor)
    file = cast.owner.repo / cast.owner.json("revoke", other)["file"]
    file.write_bytes(file.read_bytes()[:-9])
    assert cast.owner.error("accept", identifier, code=3) == "bad_revocation"
    cast.owner.run("revoke", other)
    cast.owner.write(".gage/revocations/README.md")
    cast.owner.run("accept", identifier)


def test_a_broken_repository_keeps_the_news_from_nobody(cast):
    assert cast.grant
    cast.owner.write(".gage/policy.toml", "<<<<<<<")
    done = cast.owner.json("revoke", cast.grant, "--yes", code=3)
    assert (done["delivered"], done["error"]["code"]) == (["contractor"], "bad_policy")
    assert states(cast.owner) == {cast.grant: "revoked"}


def test_a_backup_keeps_revocations_void_grants_and_the_means_to_revoke(cast):
    live, revoked = cast.grant, grant(cast.owner, cast.contractor)
    cast.agents_work()
    cast.owner.run("block", cast.agent.me["key"])
    cast.owner.run("block", cast.agent.me["key"], "--undo")
    cast.owner.run("revoke", revoked, cwd=cast.world.folder)
    file = cast.world.folder / "backup"
    cast.owner.run("export-identity", file, stdin="several long words\n")
    restored = Person("owner", cast.world.folder / "restored", cast.owner.repo)
    restored.run("restore-identity", file, stdin="several long words\n")
    assert states(restored) == {live: "active", cast.sub_grant: "void", revoked: "revoked"}
    cast.contractor.run("route", "owner", restored.home)
    assert restored.error("accept", cast.work(under=revoked, to=restored)) == "grant_revoked"
    assert restored.json("revoke", live, "--yes")["delivered"] == ["contractor"]


def revoke(world, stack):
    cast = Cast(world)
    waiting, command = cast.work(), ["revoke", cast.grant, "--yes"]

    def mend():
        cast.owner.run(*command)
        assert cast.owner.row(waiting)["reason"] == "grant_revoked"
        assert len(list(cast.owner.repo.glob(".gage/revocations/*.json"))) == 1
        assert [entry["event"] for entry in cast.owner.json("journal")["entries"]].count("revoked") == 1
        assert len(cast.contractor.json("pull")["notices"]) == 1
        assert states(cast.contractor) == {cast.grant: "revoked"}

    return cast.owner, command, mend


@pytest.mark.parametrize("fault", ["killed", "disk full"])
def test_a_revoke_that_is_cut_short_at_any_write_is_mended_by_a_rerun(tripwire, tmp_path, fault, capsys):  # noqa: F811
    faults.test_a_rerun_loses_nothing_and_does_nothing_twice(tripwire, tmp_path, revoke, fault, capsys)


def test_distrusting_a_holder_names_the_command_that_stops_their_grant_for_everyone(cast):
    revoke = f"git gage revoke {cast.grant[:16]} --yes"
    assert revoke in cast.owner.run("retire", "contractor").err
    assert revoke in cast.owner.run("block", "contractor").err
    cast.owner.run("revoke", cast.grant, "--end", code=None)
    assert revoke not in cast.owner.run("block", "contractor", "--undo").err
