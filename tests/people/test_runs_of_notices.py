import io
import os
import time
from unittest import mock

import pytest

from git_gage.core import build, manifest, objects, pack
from git_gage.core.people import statement
from git_gage.core.people.news import News
from git_gage.core.people.statement import Kind, Statement
from git_gage.core.secret_key import SecretKey
from git_gage.ops.people import hearing
from tests.support.signing import sealed, signed_pack


def device(owner, key, label):
    consent = statement.consent(key, owner.key.public, agent=False)
    said = Statement(Kind.DEVICE, owner.key.public, key.public, int(time.time()), name=label, consent=consent)
    return statement.sign(owner.key, said)


def notice(sender, to, body):
    blob, file = objects.of(objects.BLOB, body), io.BytesIO()
    listing = manifest.notice("statements", blob.size, blob.sha256)
    pack.write(file, build.build(sender.key, [to.key.public], listing, {blob.sha256: blob}, int(time.time())).objects)
    return file.getvalue()


@pytest.fixture
def receive(bob, tmp_path):
    def all_at_once(*packs, code=0):
        files = [tmp_path / f"{number}.gage" for number in range(len(packs))]
        for file, packed in zip(files, packs, strict=True):
            file.write_bytes(sealed(packed, bob))
        return bob.run("receive", *files, code=code).text

    return all_at_once


def test_notices_that_only_add_are_taken_in_together_and_each_is_told(alice, bob, receive):
    labels = [f"desk{number}" for number in range(8)]
    bodies = [News([device(alice, SecretKey(os.urandom(32)), label)]).encode() for label in labels]
    with mock.patch.object(hearing, "take", wraps=hearing.take) as take:
        said = receive(*(notice(alice, bob, body) for body in (*bodies[:4], b"{}", *bodies[4:])), code=1)
    assert take.call_count == 1
    assert [said.count(f"alice has the device {label}") for label in labels] == [1] * 8


def test_a_handoff_that_follows_additions_is_judged_with_them(world, alice, bob, receive):
    desk = world.person("desk")
    bob.knows(desk, confirmed=False)
    added = notice(alice, bob, News([device(alice, desk.key, "desk")]).encode())
    said = receive(added, signed_pack(desk, bob, items={"a": b"a"})[1])
    assert "unconfirmed" not in said.lower() and "verified" in said.lower()
