"""The formats that came after release 0.1.0, in every sample that has them."""

import json
import subprocess
import time

import pytest

from git_gage.core.people import agent_secret, invitation
from tests.people.office import members
from tests.stored.team import PASSPHRASE
from tests.stored.test_samples import SAMPLES
from tests.support.people import Person, git


@pytest.fixture(params=SAMPLES[1:], ids=lambda path: path.name)
def stored(request, tmp_path, later):
    subprocess.run(["tar", "-xf", request.param, "--no-same-owner", "-C", tmp_path], check=True)
    folder = tmp_path / "team"
    ids = json.loads((folder / "ids.json").read_text())
    later(ids["made"] - time.time())
    return Person("erin", folder / "erin-home", folder / "erin"), ids


def test_a_team_its_devices_and_a_handoff_with_a_merge_and_a_transcript_open_whole(stored, tmp_path):
    erin, ids = stored
    assert members(erin) == {"erin": "owner", "dana": "member"}
    assert {"box", "ci"} < {each["label"] for each in erin.json("devices")["devices"]}
    opened = erin.json("open", ids["taken"])
    assert opened["verdict"] == "verified" and "typed words" in opened["frame"]
    erin.run("apply", ids["taken"], "--worktree", tmp_path / "w")
    assert git(tmp_path / "w", "rev-list", "--merges", "HEAD") and (tmp_path / "w/src/side.py").exists()
    erin.run("journal", "verify")


def test_a_remote_still_holds_its_hybrid_mail(stored):
    erin, ids = stored
    erin.git("remote", "set-url", "origin", erin.repo.with_name("origin.git"))
    erin.run("join", "--remote", ids["remote"], "--leave", "--yes")
    erin.run("join", "--remote", "origin", "--yes")
    assert [row["id"] for row in erin.json("pull")["received"]] == [ids["on the remote"]]


def test_a_backup_restores_the_team(stored, tmp_path):
    erin, ids = stored
    laptop = Person("erin", tmp_path / "laptop", erin.repo)
    assert laptop.json("restore-identity", erin.home.with_name("backup"), stdin=PASSPHRASE)["key"] == ids["key"]
    assert members(laptop) == members(erin)


def test_a_further_link_verifies_under_a_policy_with_requirements_and_an_ended_grant(stored, tmp_path):
    erin, ids = stored
    assert list((erin.repo / ".gage/revocations").iterdir()) and list((erin.repo / ".gage/proofs").glob("*.*"))
    assert Person("nobody", tmp_path / "no-home", erin.repo).json("verify", f"{ids['base']}..HEAD")["ok"]


def test_an_invitation_and_an_agent_secret_are_still_read(stored):
    _, ids = stored
    assert invitation.check(*invitation.parse(ids["invited"]["invitation"]), ids["invited"]["words"])
    assert agent_secret.parse(ids["agent"]).maker.token == ids["key"]
