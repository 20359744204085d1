"""What is left undone for speed changes no answer."""

import io
import random
from unittest import mock

import pytest

from git_gage.core import manifest, objects, pack
from git_gage.core.errors import Refused
from git_gage.core.paths import fold
from git_gage.core.verify import verify
from git_gage.ops.reading import history
from git_gage.ops.trust import outline
from git_gage.ops.workspace import Workspace
from tests.support.signing import arrive, signed_pack

PIECES = ["ab", "C", " ", '"', "\\", "/", "\t", "\n", "\x7f", "é", "ß", "\u200d", "\u212a", "😀"]


def test_search_finds_the_same_as_when_it_verifies_everything(alice, bob, monkeypatch):
    draw, held = random.Random(1), {}
    for number in range(12):
        subject, item = ("".join(draw.choices(PIECES[: number + 3], k=9)) for _ in range(2))
        padding = b"." * pack.CHUNK * (number == 5)
        identifier = arrive(alice, bob, items={"a": padding + item.encode()}, fields={"subject": f"s{subject}"})
        held[identifier] = subject, item
    bob.run("accept", "--all")
    wanted = {text[at : at + 4].upper() for texts in held.values() for text in texts for at in (0, 3)}
    monkeypatch.setenv("GIT_GAGE_HOME", str(bob.home))
    with Workspace(str(bob.repo)) as ws:
        assert not outline.may_hold(ws, next(iter(held)), "absent")
        for identifier, texts in held.items():
            for text in filter(lambda each: fold(each).strip(), wanted):
                assert history.has_text(ws, identifier, text) == any(fold(text) in fold(each) for each in texts)


def test_take_parses_a_handoff_once(alice, bob):
    alice.write("README.md", "changed\n")
    identifier = alice.send(bob, "--wip", subject="the one")
    bob.run("pull")
    with mock.patch.object(manifest, "decode", wraps=manifest.decode) as decode:
        bob.run("take", identifier, "--yes")
    assert sum(b"the one" in call.args[0] for call in decode.call_args_list) == 1


def test_an_earlier_check_does_not_vouch_for_other_objects(alice, bob):
    earlier = {}
    bundle = verify(io.BytesIO(signed_pack(alice, bob, items={"a": b"signed"})[1]), earlier=earlier)
    swapped = [
        objects.of(objects.BLOB, b"forged") if each.read() == b"signed" else each for each in bundle.pack.objects
    ]
    pack.write(file := io.BytesIO(), swapped)
    with pytest.raises(Refused, match="not what was signed"):
        verify(file, earlier=earlier)
