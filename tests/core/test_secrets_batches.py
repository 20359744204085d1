import random

from git_gage.core import secrets
from git_gage.core.secrets import batches
from tests.sending.test_sending import TOKEN


def test_many_files_give_what_each_gives_alone_wherever_one_ends(monkeypatch):
    monkeypatch.setattr(batches, "BLOCK", 2000)
    chance, token = random.Random(1), TOKEN.encode()
    pieces = [
        token,
        token[:2],
        token[2:],
        token[:-1],
        TOKEN.encode("utf-16"),
        b"pass",
        b"word = 'x9Qw7Zr2Lp0aK'",
        b"\n",
    ]
    pieces += b" ", b"Blue", b"bird", b"plain words " * 20
    files = [b"".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(600)]
    alone = [secrets.scan(data, ["bluebird"]) for data in files]
    assert list(secrets.scan_each(files, ["bluebird"])) == alone and 100 < sum(map(bool, alone)) < 500
    assert not list(secrets.scan_each([]))
