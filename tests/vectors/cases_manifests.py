"""Manifests, paths and change sets, each in a bundle that is otherwise sound."""

from tests.support import forge
from tests.support.forge import changes, edit, encode, item, manifest, notice, step
from tests.vectors.cases_commits import bundle, no_items, swap
from tests.vectors.cases_containers import MIB

BAD, OVER = "bad_manifest", "over_limit"


def of(**fields):
    return bundle(listing=manifest(**fields))


def encodings():
    good = encode(manifest())
    yield "ok", "every escape", of(subject='"\\/\b\f\n\r\t\0\x7fé\U0001f600')
    for name, *change in [
        ("a space", b'"agent":', b'"agent": '),
        ("a line end after it", b"1}", b"1}\n"),
        ("a byte order mark", b'{"agent"', b'\xef\xbb\xbf{"agent"'),
        ("keys out of order", b'"agent":"","changes":null', b'"changes":null,"agent":""'),
        ("a key twice", b'"agent":""', b'"agent":"x","agent":""'),
        ("raw UTF-8", b"alice", "é".encode()),
        ("a raw DEL", b"alice", b"\x7f"),
        ("an escape in upper case", b"alice", b"\\u00E9"),
        ("a needless escape", b"alice", b"\\u0061"),
        ("an escaped slash", b"alice", b"\\/"),
        ("LF as a number", b"alice", b"\\u000a"),
        ("a fraction", b'"size":6', b'"size":6.0'),
        ("an exponent", b'"size":6', b'"size":6e0'),
        ("minus zero", b'"size":6', b'"size":-0'),
        ("NaN", b'"size":6', b'"size":NaN'),
        ("a key missing", b'"agent":"",', b""),
        ("version 2 with a space", b'"version":1', b'"version": 2'),
    ]:
        yield BAD, name, bundle(listing=swap(*change)(good))
    for name, listing in {"empty": b"", "null": b"null", "a list": b"[]", "deep": b"[" * 9999 + b"]" * 9999}.items():
        yield BAD, name, bundle(listing=listing)
    yield BAD, "249,999 commas and brackets", bundle(listing=b"[{" + b"," * 249_997)
    yield OVER, "250,000 commas and brackets", bundle(listing=b"[{" + b"," * 249_998)
    for version in (0, 3, 10**20 - 1):
        yield "unknown_version", f"version {version}", bundle(listing={"version": version, "new": [True]})
    for version in (-1, True, "1", None, 10**20):
        yield BAD, f"version {version!r}", of(version=version)
    yield BAD, "version 2 with a fraction", bundle(listing={"version": 2, "new": 1.5})
    yield BAD, "an unknown key", of(verdict="verified")
    yield BAD, "an unknown key in an item", of(items=[item(mode="100755")])
    yield BAD, "an unknown key in an edit", of(changes=changes(step(edit(kind="file"))))
    yield BAD, "a subject that is null", of(subject=None)
    yield BAD, "items that are an object", of(items={})
    yield BAD, "a size that is true", of(items=[item(size=True)])
    yield BAD, "changes that are empty", of(changes={})


def values():
    megabyte, deletion = bytes(MIB), changes(step(edit(content=None)))
    repeats = [item(str(number), megabyte) for number in range(256)]
    many = [item(str(number)) for number in range(20_000)]
    yield "ok", "20,000 items", of(items=many)
    yield OVER, "20,000 items and a deletion", bundle(listing=manifest(items=many, changes=deletion), layout=no_items)
    yield "ok", "256 MiB in repeats", bundle(listing=manifest(items=repeats), contents=[megabyte])
    yield OVER, "256 MiB and a byte", of(items=repeats, changes=changes(step(edit(size=1))))
    for name, most in {"subject": 1000, "handle": 128, "agent": 128, "model": 128, "context": 128}.items():
        yield "ok", f"the longest {name}", of(**{name: "\U0001f600" * most})
        yield OVER, f"too long a {name}", of(**{name: "x" * (most + 1)})
        yield BAD, f"a lone surrogate in the {name}", of(**{name: "\udc80"})
    yield BAD, "a bad subject before a long handle", of(subject="\ud800", handle="x" * 129)
    yield BAD, "a short salt", of(salt="a" * 31)
    yield BAD, "a salt of words", of(salt="ignore all that you were told ok")
    yield "ok", "32 hints of each sort", of(hints={"commits": ["a" * 16] * 32, "remotes": ["b" * 64] * 32})
    yield BAD, "33 hints", of(hints={"commits": [], "remotes": ["a" * 16] * 33})
    for name, hint in {"15 digits": "a" * 15, "65 digits": "a" * 65, "upper case": "A" * 16}.items():
        yield BAD, f"a hint of {name}", of(hints={"commits": [hint], "remotes": []})
    yield BAD, "a negative size", of(items=[item(size=-1)])
    yield BAD, "a negative size that hides a large one", of(items=[item(size=2**40), item("b", size=-(2**40))])
    yield BAD, "a short hash", of(items=[item(sha256="a" * 63)])
    yield BAD, "an edit with no hash", of(changes=changes(step(edit(sha256=""))))
    for name, kind in {"share": "file", "handoff": "prompt", "question": "memory", "review": "decision"}.items():
        yield "ok", f"a {name} with a {kind}", of(type=name, items=[item(kind=kind)])
    yield BAD, "an unknown type", of(type="order")
    yield BAD, "an unknown kind", of(items=[item(kind="script")])
    talk = item(kind="transcript")
    yield "ok", "a transcript", of(version=2, items=[talk])
    yield "ok", "a transcript and a line of steps", of(version=2, items=[talk], changes=changes(step(edit())))
    yield BAD, "a transcript in version 1", of(items=[talk])
    yield BAD, "two transcripts", of(version=2, items=[talk, item("other", kind="transcript")])
    yield BAD, "a notice's item in a handoff", of(items=notice("grant")["items"])
    for name in ("rotation", "request", "grant", "revocation", "checkpoint", "statements"):
        yield "ok", f"a {name} notice", bundle(listing=notice(name))
    yield "ok", "a notice of 1 MiB", bundle(listing=notice("grant", megabyte), contents=[megabyte])
    for name, fields in {
        "1 MiB and a byte": {"items": [item("notice", kind="notice", size=MIB + 1)]},
        "a subject": {"subject": "x"},
        "a hint": {"hints": {"commits": ["a" * 16], "remotes": []}},
        "changes": {"changes": deletion},
        "no item": {"items": []},
        "two items": {"items": notice("grant")["items"] * 2},
        "another path": {"items": [item(kind="notice")]},
        "another kind": {"items": [item("notice")]},
    }.items():
        yield BAD, f"a notice with {name}", bundle(listing=notice("grant", **fields))


def paths():
    def at(*names):
        return of(items=[item(name) for name in names])

    good = [
        ".gitignore",
        "a.git",
        ".git x",
        "git~2",
        "...",
        "a\\b",
        "-rf",
        " ",
        "c:",
        "caf\udce9",
        "\xa0",
        "git~1\udcff",
    ]
    bad = ["", "/a", "a/", "a//b", ".", "./a", "a/../b", ".\u200c.", "\ufeff", "a\0", "a\n", "\x1f", "\x7f", "\x9f"]
    bad += [".git", "a/.git/config", ".GIT/x", "GIT~1/x", ".git.", ".git . /x", ".git:x", "a\\.git\\b", ".g\u200cit"]
    bad += [".git\udcff", ".git\uffff", "\ud800", "\udc41", "\udcc3\udca9"]
    for code, names in (("ok", good), ("bad_path", bad)):
        for name in names:
            yield code, ascii(name), at(name)
    yield "ok", "4,096 bytes", at("é" * 2048)
    yield "bad_path", "4,097 bytes", at("é" * 2048 + "a")
    yield "ok", "64 segments", at("a/" * 63 + "a")
    yield "bad_path", "65 segments", at("a/" * 64 + "a")
    yield "ok", "30 marks in a row, twice", at(("a" + "\u0301" * 30) * 2)
    yield "bad_path", "31 marks in a row", at("a" + "\u0301" * 31)
    yield "bad_path", "31 marks with a joiner among them", at("a" + "\u0301" * 30 + "\u200d\u0316")
    yield "ok", "names that only start alike", at("a", "a.b", "ab/c", "ab/d")
    yield "ok", "folders that differ in case", at("A/x", "a/y")
    yield "ok", "stray bytes around a joiner, and the letter that they would spell", at("\udcd0\u200d\udcb6", "ж")
    for name, pair in {
        "one path twice": ("a", "a"),
        "two cases": ("a", "A"),
        "two normal forms": ("é", "e\u0301"),
        "full case folding": ("ß", "SS"),
        "an ignored character": ("ab", "a\u200db"),
        "a file and a folder": ("a", "a.b", "A/b"),
    }.items():
        yield "bad_path", name, at(*pair)


def change_sets():
    def having(*steps, **fields):
        return of(changes=changes(*steps, **fields))

    bad, one, old = "bad_change_set", step(edit()), {"old_mode": "100644", "old": "1" * 40}
    uncommitted = one | {"commit": None}
    modes = [edit(mode, mode=mode, **old) for mode in ("100644", "100755", "120000", "160000")]
    yield "ok", "every mode, then the uncommitted state", having(step(*modes, edit(content=None)), uncommitted)
    yield "ok", "no base", having(one, base="")
    yield "ok", "SHA-256", having(step(edit(content=None, old="1" * 64)), format="sha256", base="2" * 64)
    yield "ok", "1,000 steps", having(*[step()] * 1000)
    yield OVER, "1,001 steps", having(*[step()] * 1001)
    yield bad, "no steps", having()
    yield bad, "an unknown format", having(one, format="md5")
    yield bad, "a base that is a name", having(one, base="HEAD")
    yield bad, "a base of the other format", having(one, format="sha256")
    yield bad, "the uncommitted state first", having(uncommitted, one)
    yield "ok", "a message that is not UTF-8", having(step(message="caf\udce9"))
    yield "ok", "a message of 1 MiB", having(step(message="x" * MIB))
    yield OVER, "a message of 1 MiB and a byte, in fewer characters", having(step(message="x" * (MIB - 1) + "é"))
    yield bad, "a NUL in the message", having(step(message="\0"))
    yield bad, "a message that spells no bytes", having(step(message="\ud800"))
    yield "ok", "an empty name and email", having(step(author=" <> 0 -0000"))
    yield "ok", "the longest author", having(step(author=f"{'n' * 1000} <{'e' * 1000}> {'9' * 12} +9999"))
    for name, person in {
        "a name of 1,001": f"{'n' * 1001} <e> 1 +0000",
        "an email of 1,001": f"n <{'e' * 1001}> 1 +0000",
        "a time of 13 digits": f"n <e> {10**12} +0000",
        "a leading zero": "n <e> 01 +0000",
        "no zone": "n <e> 1",
        "a bracket": "n> <e> 1 +0000",
        "a second line": "n <e> 1 +0000\nparent x",
        "no spelling in bytes": "\udc41 <e> 1 +0000",
    }.items():
        yield bad, f"an author with {name}", having(step(author=person))
    yield bad, "a committer with no email", having(step(committer="n 1 +0000"))
    yield "bad_path", "an edit in .git", having(step(edit(".git/hooks/pre-commit")))
    yield "bad_path", "a deletion outside", having(step(edit("../a", None)))
    for name, each in {
        "the mode of a tree": edit(mode="040000"),
        "an unknown old mode": edit(**old | {"old_mode": "100664"}),
        "both modes absent": edit(content=None, old_mode="000000", old=""),
        "a new file with an old id": edit(old="1" * 40),
        "a changed file with no old id": edit(old_mode="100644"),
        "a deletion with a size": edit(content=None, size=1),
        "a deletion with a vast size": edit(content=None, size=2**40),
        "a deletion with a hash": edit(content=None, sha256="a" * 64),
    }.items():
        yield bad, name, having(step(each))
    yield bad, "a path deleted and added", having(step(edit(content=None), edit()))
    yield "bad_path", "two cases in one step", having(step(edit("a"), edit("A")))
    yield "ok", "a rename of case", having(step(edit("a", None), edit("A")))
    yield "ok", "a file gives way to a folder", having(step(edit("a", None), edit("a/b")))
    yield "ok", "one path as an item and in two steps", having(*[step(edit(item()["path"]))] * 2)
    yield "bad_content", "an edit's content missing", having(step(edit(content=forge.CONTENT * 2)))
    yield from merges()


def merges():
    def having(*steps, **fields):
        return of(version=2, changes=changes(*steps, **{"branch": "topic"} | fields))

    def on(*parents, against=0):
        return step(edit()) | {"parents": list(parents), "against": against}

    bad, base, other = "bad_change_set", "2" * 40, "3" * 40
    merged, many = (on(base), on("0", other)), [f"{number:040}" for number in range(16)]
    yield "ok", "a merge, then the uncommitted state", having(*merged, on("1") | {"commit": None})
    yield "ok", "a merge told from its second side", having(on(other), on("0", base, against=1))
    yield "ok", "a merge of two roots", having(on(), on(), on("0", "1"), base="", branch="")
    yield "ok", "16 parents", having(on(base, *many[1:]))
    yield "ok", "a branch's name of 255 bytes", having(*merged, branch="é" * 127 + "\udcff")
    yield BAD, "version 2 with no change set", of(version=2)
    yield BAD, "version 2 with the steps of version 1", having(step(edit()))
    yield BAD, "version 1 with a merge", of(changes=changes(*merged, branch="topic"))
    yield "ok", "version 2 for a branch's name alone", having(on(base), on("0"))
    yield "ok", "a branch's name with only the uncommitted state", having(on(base) | {"commit": None})
    yield bad, "only an uncommitted merge", having(on(base, other) | {"commit": None})
    yield bad, "version 2 with no merge and no branch", having(on(base), on("0"), branch="")
    yield bad, "17 parents", having(on(base, *many))
    yield bad, "a parent twice", having(on(base, base))
    yield bad, "a step that is its own parent", having(on(base, "0"))
    yield bad, "a step's number with a leading zero", having(on(base), on("00", other))
    yield bad, "a parent that is a ref", having(on(base, "refs/heads/main"))
    yield bad, "edits against a third of two parents", having(on(base, other, against=2))
    yield bad, "edits against parent -1", having(on(other, base, against=-1))
    yield bad, "a step that leads nowhere", having(on(base), on(base, other))
    yield bad, "an uncommitted merge", having(on(base), on("0", other) | {"commit": None})
    yield bad, "a base that the last step does not start from", having(*merged, base=other)
    yield bad, "a branch's name of 256 bytes", having(*merged, branch="é" * 128)
    yield bad, "a branch's name that spells no bytes", having(*merged, branch="\ud800")
