"""All content is reached through `door.admit`, and a sender's words have a type that cannot be printed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import git_gage
from git_gage.ops.trust.door import Action
from tests.delegation.cast import Cast

SOURCE = Path(git_gage.__file__).parent
# Every function that may turn stored or sealed bytes into a bundle, or hold a stored pack.
MAY_LOAD = {
    "ops/trust/stored.py": {"load"},
    "ops/trust/door.py": {"admit"},
    "ops/trust/authority.py": {"_at_arrival"},  # gives a refusal's code
    "ops/trust/outline.py": {"inspect", "may_hold", "damage", "seal", "restock"},  # give counts, or copy it whole
    "ops/receiving/intake.py": {"take"},  # on its way into quarantine
    "ops/sending/export.py": {"_is_unread_mail"},  # gives a yes or no
    "store/repo/foreign_staging.py": {"content"},  # the CI gate, which has no home and shows no content
}


def loads_content(node):
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and "data FROM packs" in node.value
    name = ast.unparse(node) if isinstance(node, ast.Attribute | ast.Name) else ""
    return name.endswith(
        ("quarantine.open", "stored.load", "verify.verify", "pack.read", "pack.recall", "pack.small_blobs")
    )


def loaders(path):
    tree = ast.parse(path.read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    makers = {("git_gage.core.verify", "verify"), ("git_gage.ops.trust.stored", "load")}
    local = {each.asname or each.name for node in imports for each in node.names if (node.module, each.name) in makers}
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return {
        function.name
        for function in functions
        for node in ast.walk(function)
        if loads_content(node) or (isinstance(node, ast.Name) and node.id in local)
    }


def test_nothing_else_loads_a_bundle():
    paths = [path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0] not in ("core", "demo")]
    found = {str(path.relative_to(SOURCE)): names for path in paths if (names := loaders(path))}
    assert found == MAY_LOAD | {"store/home/quarantine.py": {"open"}}


def test_no_folder_but_cli_holds_over_32_modules():
    assert all(
        len(list(each.parent.glob("*.py"))) <= 32 for each in SOURCE.rglob("__init__.py") if each.parent.name != "cli"
    )


COMMANDS = {
    Action.ACCEPT: ["accept"],
    Action.OPEN: ["open"],
    Action.DIFF: ["diff"],
    Action.EXTRACT: ["extract", "out"],
    Action.APPLY: ["apply"],
    Action.APPLY_HERE: ["apply", "--here"],
    Action.FORWARD: ["forward", "--to", "contractor"],
    Action.LINK: ["link"],
}


@pytest.mark.parametrize("cause", ["compromised", "blocked", "revoked"])
def test_every_action_refuses_what_is_withheld(world, cause):
    cast = Cast(world)
    identifier = cast.work()
    cast.owner.run("accept", identifier)
    assert len(cast.owner.json("search", "changed at")["bundles"]) == 1
    causes = {"compromised": ["retire", "contractor", "--compromised"], "blocked": ["block", "contractor"]}
    cast.owner.run(*causes.get(cause, ["revoke", cast.grant]))
    for command, *rest in COMMANDS.values():
        ran = cast.owner.run(command, identifier, *rest, code=1)
        assert "is withheld" in ran.err and "Changed at" not in ran.text
    for flags in ([], ["--here"]):
        assert "is withheld" in cast.owner.run("take", identifier, "--yes", *flags, code=1).err
    assert cast.owner.json("search", "changed at")["bundles"] == []


def test_a_forward_that_was_signed_earlier_does_not_carry_on_what_is_withheld_now(world):
    alice, bob, carol = world.team("alice", "bob", "carol")
    draft = bob.json("forward", alice.hand(bob), "--to", "carol")["id"]
    bob.run("retire", "alice", "--compromised")
    assert bob.error("push", draft, "--yes") == "key_rejected" and carol.json("pull")["received"] == []


def test_mypy_refuses_to_print_a_senders_words(tmp_path):
    mistakes = ('f"{mail.subject}"', '"Subject: " + mail.record.subject', "mail.record.context", 'f"{error.detail}"')
    (tmp_path / "careless.py").write_text(
        "from git_gage.core.errors import GageError\nfrom git_gage.ops.trust.verdicts import Assessment\n"
        "from git_gage.render import text\nimport sys\n"
        "def show(mail: Assessment, error: GageError) -> None:\n"
        "    sys.stdout.write(text.line(mail.record.subject))\n"
        + "".join(f"    sys.stdout.write({each})\n" for each in mistakes)
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "careless.py"]
    said = subprocess.run(command, cwd=SOURCE.parent, capture_output=True, text=True).stdout
    assert {line.split(":")[1] for line in said.splitlines() if ": error:" in line} == {"7", "8", "9", "10"}, said
