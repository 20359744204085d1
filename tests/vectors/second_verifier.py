"""A second verifier, written from docs/format.md alone. It shares no code with git_gage."""

import base64
import hashlib
import itertools
import json
import re
import unicodedata
import zlib
from contextlib import suppress
from itertools import pairwise

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519
from nacl import bindings
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

MIB = 1 << 20
LAST_TIME = 253402300799
HEX64 = "[0-9a-f]{64}"
TIME = "(?:0|[1-9][0-9]{0,11})"


class RefusedError(Exception):
    """Input is refused. The one argument is the code."""


def need(condition, code):
    if not condition:
        raise RefusedError(code)


# Keys


def string(data):
    return len(data).to_bytes(4, "big") + data


def labelled(purpose, *parts):
    return b"".join(map(string, [b"git-gage/v1/" + purpose.encode(), *parts]))


def digest(purpose, *parts):
    return hashlib.sha256(labelled(purpose, *parts)).digest()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def read_token(token):
    """Return the Ed25519 and X25519 public keys."""
    need(re.fullmatch("gage1[a-z2-7]{112}", token), "bad_token")
    raw = base64.b32decode(token[5:].upper())
    need(raw[64:] == digest("token", raw[:64])[:6], "bad_token")
    return raw[:32], raw[32:64]


def signature_holds(public, message, signature):
    try:
        VerifyKey(public).verify(message, signature)
    except CryptoError:
        return False
    return True


# Envelope


def open_envelope(data, seeds):
    """Return the pack."""
    need(len(data) <= 347_528_045, "over_limit")
    if not re.match(rb"git-gage envelope v[12]\n", data):
        need(not re.match(rb"git-gage envelope v[0-9]{1,7}\n", data), "unknown_version")
        need(not re.match(rb"git-gage envelope v[12]\r", data), "bad_envelope")
        raise RefusedError("not_an_envelope")
    count = int.from_bytes(data[21:22], "big")
    typed, at, wrapped = data[19:20] == b"2", 22, []
    for _ in range(count):
        size = 3 + int.from_bytes(data[at + 1 : at + 3], "big") if typed else 112
        wrapped.append(data[at : at + size])
        at += size
    start = at + 24
    need(1 <= count <= 64 and len(data) >= start, "bad_envelope")
    key = (open_stanzas if typed else unbox)(wrapped, seeds)
    state = bindings.crypto_secretstream_xchacha20poly1305_state()
    bindings.crypto_secretstream_xchacha20poly1305_init_pull(state, data[start - 24 : start], key)
    extra = hashlib.sha256(data[:start]).digest()
    full, pieces = 65536 + 17, []
    for at in range(start, len(data) + 1, full):
        chunk = data[at : at + full]
        try:
            piece, tag = bindings.crypto_secretstream_xchacha20poly1305_pull(state, chunk, extra)
        except CryptoError:
            raise RefusedError("bad_envelope") from None
        need(tag == (0 if len(chunk) == full else 3), "bad_envelope")
        pieces.append(piece)
    return b"".join(pieces)


def open_stanzas(stanzas, seeds):
    suite = hpke.Suite(hpke.KEM.MLKEM768_X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)
    for seed in seeds:
        both = hashlib.shake_256(digest("hybrid-key", seed)).digest(96)
        secret = hpke.MLKEM768X25519PrivateKey(
            mlkem.MLKEM768PrivateKey.from_seed_bytes(both[:64]), x25519.X25519PrivateKey.from_private_bytes(both[64:])
        )
        for stanza in stanzas:
            with suppress(InvalidTag):
                if stanza[0] == 1 and len(key := suite.decrypt(stanza[3:], secret, b"git-gage/v2/envelope-key")) == 32:
                    return key
    raise RefusedError("unknown_stanza" if any(stanza[0] != 1 for stanza in stanzas) else "not_for_me")


def unbox(boxes, seeds):
    for seed in seeds:
        secret = digest("encryption-key", seed)
        public = bindings.crypto_scalarmult_base(secret)
        for box in boxes:
            try:
                plain = bindings.crypto_box_seal_open(box, public, secret)
            except CryptoError:
                continue
            if plain[:32] == digest("envelope-key"):
                return plain[32:]
    raise RefusedError("not_for_me")


# Pack


def object_id(kind, body):
    return hashlib.sha1(b"%s %d\0%s" % (kind.encode(), len(body), body)).hexdigest()


def read_entry_header(data, at):
    found = re.compile(rb"[\x00-\x7f]|[\x80-\xff]{1,9}[\x01-\x7f]").match(data, at)
    need(found, "bad_pack")
    first, *rest = found[0]
    kind = {1: "commit", 2: "tree", 3: "blob"}.get(first >> 4 & 7)
    need(kind, "bad_pack")
    size = (first & 15) + sum((byte & 127) << (4 + 7 * n) for n, byte in enumerate(rest))
    return kind, size, found.end()


def read_pack(data):
    """Return {id: (kind, body)}, in the pack's order."""
    count = int.from_bytes(data[8:12], "big")
    need(data[:8] == b"PACK\0\0\0\2" and len(data) >= 12 and count, "bad_pack")
    need(count <= 21_120, "over_limit")
    objects, at, total = {}, 12, 0
    for _ in range(count):
        kind, size, at = read_entry_header(data, at)
        total += size
        need(size <= 256 * MIB and total <= 290 * MIB, "over_limit")
        stream, body, start = zlib.decompressobj(), bytearray(), at
        while not stream.eof:
            piece = data[at : at + 4096]
            try:
                body += stream.decompress(piece)
            except zlib.error:
                raise RefusedError("bad_pack") from None
            need(piece and len(body) <= size, "bad_pack")
            at += len(piece) - len(stream.unused_data)
        need(len(body) == size and at - start <= size + size // 7 + 64, "bad_pack")
        objects[object_id(kind, body)] = kind, bytes(body)
    need(data[at:] == hashlib.sha1(data[:at]).digest() and len(objects) == count, "bad_pack")
    return objects


# Signed commits

COMMIT = re.compile(
    r"(?P<head>tree (?P<tree>[0-9a-f]{40})\n(?P<parents>(?:parent [0-9a-f]{40}\n){0,2})"
    rf"author git-gage <git-gage@invalid> (?P<stamp>{TIME}) \+0000\n"
    r"committer git-gage <git-gage@invalid> (?P=stamp) \+0000\n)"
    r"gpgsig (?P<armour>.+\n(?: .+\n)*)"
    r"(?P<message>\ngit-gage (?P<type>bundle|receipt) v(?P<version>[0-9]{1,6})\n\n(?P<fields>(?s:.*)))"
)
FIELDS = {
    "bundle": re.compile(
        r"sender: (?P<signer>[a-z0-9]+)\n(?P<recipients>(?:recipient: [a-z0-9]+\n)+)"
        rf"manifest: (?P<manifest>{HEX64})\nnonce: [0-9a-f]{{32}}\n(?:expires: (?P<expires>{TIME})\n)?"
        rf"(?:reply-to: {HEX64}\nthread: {HEX64}\n)?(?:forwards: (?P<forwards>{HEX64})\n)?"
        rf"(?:authority: (?P<authority>{HEX64}(?: {HEX64})*)\n)?"
    ),
    "receipt": re.compile(
        rf"bundle: {HEX64}\nreceiver: (?P<signer>[a-z0-9]+)\n(?:previous: (?P<previous>{HEX64})\n)?"
        rf"time: (?P<time>{TIME})\nverdict: (?:verified|delegated|unconfirmed|unknown|retired)\n"
    ),
}


def in_range(time):
    return int(time) <= LAST_TIME


def check_armour(armour, public, payload):
    lines = armour.replace("\n ", "\n").split("\n")
    try:
        signature = base64.b64decode("".join(lines[1:-2]))[-64:]
    except ValueError:
        raise RefusedError("bad_signature") from None
    name, scope = string(b"ssh-ed25519"), string(b"git") + string(b"") + string(b"sha512")
    blob = b"SSHSIG\0\0\0\1" + string(name + string(public)) + scope + string(name + string(signature))
    body = re.findall(".{1,70}", base64.b64encode(blob).decode())
    need(lines == ["-----BEGIN SSH SIGNATURE-----", *body, "-----END SSH SIGNATURE-----", ""], "bad_signature")
    signed = b"SSHSIG" + scope + string(hashlib.sha512(payload).digest())
    need(len(signature) == 64 and signature_holds(public, signed, signature), "bad_signature")


def read_commit(body, expected):
    need(len(body) <= 16384 and re.fullmatch(rb"[ -~\n]*", body), "bad_commit")
    form = COMMIT.fullmatch(body.decode())
    need(form and form["type"] == expected, "bad_commit")
    need(form["version"] == "1", "unknown_version")
    fields = FIELDS[expected].fullmatch(form["fields"])
    need(fields and in_range(form["stamp"]), "bad_commit")
    payload = (form["head"] + form["message"]).encode()
    check_armour(form["armour"], read_token(fields["signer"])[0], payload)
    ids = {"id": sha256(payload), "commit": object_id("commit", body), "parents": form["parents"].split()[1::2]}
    return form.groupdict() | fields.groupdict() | ids


def read_receipt(body):
    """Return the receipt's id."""
    receipt = read_commit(body, "receipt")
    need(len(receipt["parents"]) == (2 if receipt["previous"] else 1), "bad_commit")
    need(receipt["time"] == receipt["stamp"], "bad_commit")
    return receipt["id"]


def read_hop(body):
    hop = read_commit(body, "bundle")
    recipients = hop["recipients"] = hop["recipients"].split()[1::2]
    proofs = hop["authority"] = (hop["authority"] or "").split()
    for token in recipients:
        read_token(token)
    need(len(recipients) <= 64, "over_limit")
    need(len(set(recipients)) == len(recipients), "bad_commit")
    need(len(hop["parents"]) == (1 if hop["forwards"] else 0), "bad_commit")
    need(not proofs or (len(proofs) == len(recipients) and not hop["forwards"]), "bad_commit")
    need(in_range(hop["expires"] or "0"), "bad_commit")
    return hop


# Paths

IGNORED = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


def spelled(text):
    """Return the bytes that `text` spells, or None."""
    try:
        raw = text.encode("utf-8", "surrogateescape")
    except UnicodeError:
        return None
    return raw if raw.decode("utf-8", "surrogateescape") == text else None


def fold(path):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", IGNORED.sub("", path)).casefold())


def check_path(path):
    raw = spelled(path)
    need(raw is not None and not re.search("[\x00-\x1f\x7f-\x9f]", path), "bad_path")
    need(len(raw) <= 4096 and path.count("/") < 64, "bad_path")
    classes = "".join(unicodedata.category(letter)[0] for letter in IGNORED.sub("", path))
    need("M" * 31 not in classes, "bad_path")
    need(not re.search(r"(^|[/\\])\.git[\udc80-\udcff\ufffe\uffff]", fold(path)), "bad_path")
    need(not {"", ".", ".."} & set(fold(path).split("/")), "bad_path")
    need(not re.search(r"(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])", fold(path)), "bad_path")


def check_together(paths):
    folded = {fold(path) for path in paths}
    folders = {path[:at] for path in folded for at, letter in enumerate(path) if letter == "/"}
    need(len(folded) == len(paths) and not folded & folders, "bad_path")


# Manifest

CONTENT = {"path": str, "sha256": str, "size": int}
STEP = {
    "commit": (None, {"author": str, "committer": str, "message": str}),
    "edits": [CONTENT | {"mode": str, "old": str, "old_mode": str}],
}
TEXTS = {"subject": 1000, "handle": 128, "agent": 128, "model": 128, "context": 128}
MANIFEST = dict.fromkeys(TEXTS, str) | {
    "changes": (None, {"base": str, "format": str, "steps": [STEP]}),
    "hints": {"commits": [str], "remotes": [str]},
    "items": [CONTENT | {"kind": str}],
    "salt": str,
    "type": str,
    "version": int,
}
LINKED = STEP | {"against": int, "parents": [str]}
LINKED_MANIFEST = MANIFEST | {"changes": {"base": str, "branch": str, "format": str, "steps": [LINKED]}}
NOTICES = {"rotation", "request", "grant", "revocation", "checkpoint", "statements", "progress"}
ABSENT = "000000"
PERSON = re.compile(r"[^<>\n\0]{0,1000} <[^<>\n\0]{0,1000}> (0|[1-9][0-9]{0,11}) [+-][0-9]{4}")


def fits(value, shape):
    if isinstance(shape, tuple):
        return value is None or fits(value, shape[1])
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(each, shape[0]) for each in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and set(value) == set(shape) and all(fits(value[k], shape[k]) for k in shape)
    return type(value) is shape


def read_canonical(data, code):
    def integer(text):
        need(re.fullmatch("-?[0-9]{1,20}", text), code)
        return int(text)

    try:
        value = json.loads(data.decode("ascii"), parse_int=integer, parse_float=integer, parse_constant=integer)
        again = json.dumps(value, sort_keys=True, separators=(",", ":"))
    except (ValueError, RecursionError):
        raise RefusedError(code) from None
    need(again.encode() == data and isinstance(value, dict), code)
    return value


def edits_of(manifest):
    return [edit for step in (manifest["changes"] or {"steps": []})["steps"] for edit in step["edits"]]


def contents_of(manifest):
    return manifest["items"] + [edit for edit in edits_of(manifest) if edit["mode"] != ABSENT]


def check_totals(manifests):
    entries = [entry for manifest in manifests for entry in manifest["items"] + edits_of(manifest)]
    size = sum(content["size"] for manifest in manifests for content in contents_of(manifest))
    need(len(entries) <= 20_000 and size <= 256 * MIB, "over_limit")


def read_manifest(data):
    need(sum(map(data.count, b",[{")) < 250_000, "over_limit")
    manifest = read_canonical(data, "bad_manifest")
    version = manifest.get("version")
    need(type(version) is not int or version < 0 or version in (1, 2), "unknown_version")
    linked = version == 2 and fits(manifest, LINKED_MANIFEST)
    need(type(version) is int and version > 0 and (linked or fits(manifest, MANIFEST)), "bad_manifest")
    check_totals([manifest])
    for name, most in TEXTS.items():
        need(len(manifest[name]) <= most, "over_limit")
        need(not re.search("[\ud800-\udfff]", manifest[name]), "bad_manifest")
    need(re.fullmatch("[0-9a-f]{32}", manifest["salt"]), "bad_manifest")
    for hints in manifest["hints"].values():
        need(len(hints) <= 32 and all(re.fullmatch("[0-9a-f]{16,64}", hint) for hint in hints), "bad_manifest")
    for content in contents_of(manifest):
        need(content["size"] >= 0 and re.fullmatch(HEX64, content["sha256"]), "bad_manifest")
    check_type(manifest)
    for item in manifest["items"]:
        check_path(item["path"])
    check_together([item["path"] for item in manifest["items"]])
    if manifest["changes"]:
        check_changes(manifest["changes"])
    needs_2 = linked or any(item["kind"] == "transcript" for item in manifest["items"])
    need(version == 1 + needs_2, "bad_manifest")
    return manifest


def check_type(manifest):
    items = manifest["items"]
    if manifest["type"] in NOTICES:
        need(not any([*map(manifest.get, TEXTS), *manifest["hints"].values(), manifest["changes"]]), "bad_manifest")
        need([(item["kind"], item["path"]) for item in items] == [("notice", "notice")], "bad_manifest")
        need(items[0]["size"] <= MIB, "bad_manifest")
    else:
        need(manifest["type"] in {"share", "handoff", "question", "review"}, "bad_manifest")
        kinds = [item["kind"] for item in items]
        need({*kinds} <= {"prompt", "decision", "memory", "file", "transcript"}, "bad_manifest")
        need(kinds.count("transcript") <= 1, "bad_manifest")


def check_changes(changes):
    steps, code = changes["steps"], "bad_change_set"
    need(len(steps) <= 1000, "over_limit")
    need(steps and changes["format"] in {"sha1", "sha256"}, code)
    an_id = re.compile("[0-9a-f]{40}" if changes["format"] == "sha1" else HEX64).fullmatch
    need(not changes["base"] or an_id(changes["base"]), code)
    need(all(step["commit"] for step in steps[:-1]), code)
    for step in steps:
        if commit := step["commit"]:
            need(None not in map(spelled, commit.values()) and "\0" not in commit["message"], code)
            need(PERSON.fullmatch(commit["author"]) and PERSON.fullmatch(commit["committer"]), code)
            need(len(spelled(commit["message"])) <= MIB, "over_limit")
        for edit in step["edits"]:
            check_path(edit["path"])
            modes = {edit["mode"], edit["old_mode"]}
            need(modes <= {ABSENT, "100644", "100755", "120000", "160000"} and modes != {ABSENT}, code)
            need(not edit["old"] if edit["old_mode"] == ABSENT else an_id(edit["old"]), code)
            need(edit["mode"] != ABSENT or (edit["size"], edit["sha256"]) == (0, ""), code)
        need(len({edit["path"] for edit in step["edits"]}) == len(step["edits"]), code)
        check_together([edit["path"] for edit in step["edits"] if edit["mode"] != ABSENT])
    if "branch" in changes:
        check_history(changes, an_id)


def check_history(changes, an_id):
    steps, code, bases = changes["steps"], "bad_change_set", {}
    for number, step in enumerate(steps):
        parents = step["parents"]
        need(all(each in bases or an_id(each) for each in parents), code)
        need(len(parents) == len(set(parents)) <= 16 and step["against"] in range(len(parents) or 1), code)
        need(step["commit"] or (parents == [str(number - 1)] if number else len(parents) < 2), code)
        start = parents[step["against"]] if parents else ""
        bases[str(number)] = bases.get(start, start)
    *earlier, last = bases
    need(set(earlier) <= {each for step in steps for each in step["parents"]}, code)
    need(changes["branch"] or any(len(step["parents"]) > 1 for step in steps), code)
    need(changes["base"] == bases[last], code)
    need(spelled(changes["branch"]) is not None and len(spelled(changes["branch"])) <= 255, code)


# Bundles


def build_tree(node, used):
    """Return the id of `node`, a blob or a {name: node} folder, and add every id under it to `used`."""
    kind, body = "blob", node
    if isinstance(node, dict):
        kind, body = "tree", b""
        for name, child in sorted(node.items()):
            if child != {}:
                mode = "40000" if isinstance(child, dict) else "100644"
                body += f"{mode} {name}\0".encode() + bytes.fromhex(build_tree(child, used))
    used.add(found := object_id(kind, body))
    return found


def read_hops(objects):
    commits = [body for kind, body in objects.values() if kind == "commit"]
    need(len(commits) <= 16, "over_limit")
    need(commits and max(map(len, commits)) <= 16384, "bad_commit")
    hops = [read_hop(body) for body in commits]
    need(not hops[-1]["forwards"], "bad_forward")
    for outer, inner in pairwise(hops):
        need(outer["forwards"] == inner["id"] and outer["parents"] == [inner["commit"]], "bad_forward")
        need(outer["signer"] in [inner["signer"], *inner["recipients"]], "forwarder_not_named")
    return hops


def verify_pack(data, receiver=None):
    """Return the ids of the hops, the outermost first."""
    objects = read_pack(data)
    hops = read_hops(objects)
    blobs = {sha256(body): body for kind, body in objects.values() if kind == "blob"}
    need(all(hop["manifest"] in blobs for hop in hops), "bad_content")
    need(sum(len(blobs[hop["manifest"]]) for hop in hops) <= 16 * MIB, "over_limit")
    used, manifests = {hop["commit"] for hop in hops}, []
    for hop in hops:
        manifests.append(manifest := read_manifest(blobs[hop["manifest"]]))
        check_totals(manifests)
        need(manifest["type"] not in NOTICES or (len(hops) == 1 and not hop["authority"]), "bad_forward")
        folder = {"manifest.json": blobs[hop["manifest"]], "items": {}, "authority": {}}
        for number, content in enumerate(contents_of(manifest)):
            need(content["sha256"] in blobs and len(blobs[content["sha256"]]) == content["size"], "bad_content")
            folder["items"][str(number)] = blobs[content["sha256"]]
        for number, proof in enumerate(hop["authority"]):
            need(proof in blobs, "bad_content")
            need(len(blobs[proof]) <= 256 * 1024, "over_limit")
            folder["authority"][str(number)] = blobs[proof]
        need(build_tree({"gage-bundle": folder}, used) == hop["tree"], "bad_content")
    need(used == set(objects), "bad_content")
    need(receiver is None or receiver in hops[0]["recipients"], "misaddressed")
    return [hop["id"] for hop in hops]


def read_progress(item):
    """Return its lines after the first."""
    need(not re.match(rb"git-gage progress v(?!1\n)[0-9]{1,6}\n", item), "unknown_version")
    line = rb"[0-9a-f]{64} (?:received|rejected|(?:taken|closed)(?: [a-z0-9]{1,200})?)\n"
    need(re.fullmatch(rb"git-gage progress v1\n(?:%s){1,1000}" % line, item), "bad_notice")
    lines = item.decode().splitlines()[1:]
    need(all(one < following for one, following in itertools.pairwise(lines)), "bad_notice")
    for token in (token for each in lines for token in each.split()[2:]):
        read_token(token)
    return "\n".join(lines)


def read_rotation(item, old_token):
    """Return the new token."""
    need(not re.match(rb"git-gage rotation v(?!1\n)[0-9]{1,6}\n", item), "unknown_version")
    found = re.fullmatch(rb"git-gage rotation v1\nkey: ([a-z0-9]+)\nsignature: ([0-9a-f]{128})\n", item)
    need(found, "bad_notice")
    message = labelled("rotation", old_token.encode(), found[1])
    public = read_token(found[1].decode())[0]
    need(signature_holds(public, message, bytes.fromhex(found[2].decode())), "bad_notice")
    return found[1].decode()
