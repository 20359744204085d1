"""Every secret here is made up at run time, so that this file holds nothing that looks like one."""

import base64
import hashlib
import json
import random
import tracemalloc
from pathlib import Path

import pytest

from git_gage.core.secrets import FORBIDDEN, MAX_FINDINGS, TOO_MANY, Scanner, anchors, formats, scan
from git_gage.core.secrets.rule import AHEAD, BEHIND
from git_gage.core.secrets.scanner import BLOCK
from tests.support.dense import RECORDS, dense
from tests.support.made_up import ALNUM, HEX, UPPER, WEAK, armour, b64, made_up


def each(rule, value, *templates):
    return [(rule, template, value) for template in templates]


RANDOM = made_up(32)
PEM = armour("PRIVATE KEY", made_up(64))
GITHUB = "ghp_" + made_up(36)
JWT_START = b64('{"alg":"HS256","typ":"JWT"}') + "."

BODY = "\n".join(made_up(64, seed=seed) for seed in range(25))
KEYS = [
    *(armour(f"{kind}PRIVATE KEY", BODY) for kind in ("", "RSA ", "EC ", "ENCRYPTED ", "OPENSSH ")),
    armour("PGP PRIVATE KEY BLOCK", BODY * 12, "Comment: Alice <alice@example.org>\n\n"),
    armour("RSA PRIVATE KEY", BODY, "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"),
    json.dumps(PEM)[1:-3],
    PEM.strip().replace("\n", '\\n" +\n    "'),
    f"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n{made_up(64)}",
]


def whole(rule, *secrets):
    return [(rule, "({})", secret) for secret in secrets]


# The rule's name, the text with {} where the secret goes, and the secret.
CAUGHT = [
    *whole("a private key", *map(str.strip, KEYS)),
    *whole("a private key in base64", b64(PEM), b64(KEYS[0])),
    ("a PuTTY private key", "Private-Lines: 2\n{}\nPrivate-MAC: 0", f"{made_up(64)}\n{made_up(48)}"),
    ("a private JSON Web Key", '{{"kty":"EC","d":"{}","crv":"P-256"}}', made_up(43)),
    *whole("a git-gage secret key", *("GAGE-SECRET-KEY-1" + seed for seed in (made_up(64, HEX), "0" * 32 + "F" * 32))),
    *whole("a git-gage agent key", *("GAGE-AGENT-KEY-1" + made_up(size, ALNUM + "_-") for size in (100, 3000))),
    *whole("an age secret key", *(start + made_up(58, UPPER) for start in ("AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"))),
    *each("a GitHub token", GITHUB, "{}", "a%3D{}", "TOKEN={}", "https://x:{}@host", "Authorization: Bearer {}"),
    *whole("an Anthropic token", "sk-ant-api03-" + made_up(3000, ALNUM + "_-")),
    *whole("a JSON Web Token", *(f"{JWT_START}eyJ{made_up(size)}.{made_up(43)}" for size in (40, 9000))),
    ("a Slack webhook", "https://hooks.slack.com/services/T0123ABCD/B0123ABCD/{}", made_up(24)),
    ("a Discord webhook", "https://discord.com/api/webhooks/123456789012345678/{}", made_up(68)),
    (
        "a Microsoft Teams webhook",
        "https://a.office.com/b/IncomingWebhook/{}",
        f"{made_up(32, HEX)}/{made_up(36, HEX)}",
    ),
    ("a Zapier webhook", "https://hooks.zapier.com/hooks/catch/918273/{}/", made_up(7)),
    *whole("an Airtable token", f"patQ{made_up(13)}.{made_up(64, HEX)}"),
    *whole("a Telegram token", f"7192837465:AA{made_up(33)}"),
    *whole("a Terraform Cloud token", f"{made_up(14)}.atlasv1.{made_up(67)}"),
    *whole("a Microsoft Entra secret", f"{made_up(3)}8Q~{made_up(34)}"),
    *whole("an Azure token", f"{made_up(52)}JQQJ99{made_up(26)}"),
    *whole("a Mailchimp token", f"{made_up(32, HEX)}-us14"),
    *whole("a MaxMind token", f"{made_up(6)}_{made_up(29)}_mmk"),
    *each("a password in a URL", WEAK, "https://user:{}@example.com", "redis://:{}@db", r"a:\/\/b:{}@c"),
    *each("a password in a URL", "s3cr3t", "postgres://admin:{}@db/app", "amqp://app:{}@[::1]", "app:{}@tcp(db)/a"),
    *each("a password in a URL", "correcthorse", "mysql://root:{}@db", "smtp://me@example.org:{}@mail"),
    *each("a password in a URL", "p@ss" + "w0rd", "mysql://root:{}@db"),
    *each(
        "a user name and password in base64",
        b64("alice:" + WEAK),
        "Authorization: Basic {}",
        "authorization: basic {}",
        '"auth": "{}"',
        "_auth={}",
        "_auth = {}",
    ),
    ("a user name and password in base64", "Authorization: Basic {}", b64(RANDOM + ":")),
    ("a password in a URL", "git clone https://{}@host/a", made_up(40, HEX)),
    ("a secret value", "secrets:\n  maps: {}", RANDOM),
    ("a password", "DB_PASSWORD={}", WEAK),
    ("a secret value", "client_secret: {}", made_up(5000)),
    ("a secret key", "MAPS_KEY={}", RANDOM),
]

QUIET = [
    "",
    'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return loadTraditionalOpenSslFormat(line)',
    armour("PRIVATE KEY", "...") + made_up(64),
    armour("CERTIFICATE", made_up(64)),
    armour("PUBLIC KEY", made_up(64)),
    b64(armour("CERTIFICATE", made_up(64))),
    "ghp_" + "x" * 36,
    "AKIA" + "IOSFODNN7EXAMPLE",
    f"{RANDOM}AKIA{made_up(16, UPPER)}",
    f"AKIA{made_up(40, UPPER)}",
    "hf_hub_download(task-queue, npm_config_cache, xoxb-your-bot-token)",
    "https://user:password@example.com https://user:pass@host postgres://postgres:postgres@localhost",
    "https://user:${PASSWORD}@host https://u:<token>@host https://u:{pw}@host https://u:$DB_PW1@host",
    "https://host:8080/a@b https://host:8080?to=a@b ssh://git@host:22/repo",
    "Authorization: Bearer <token>\nAuthorization: Bearer ${TOKEN}\nAuthorization: Bearer YOUR_API_TOKEN",
    "authorization = make_oauth2_authorization_header(user)",
    "Authorization: Basic " + b64("user:password"),
    "Basic SFNT/TrueType tables",
]

every_secret = pytest.mark.parametrize(
    ("rule", "template", "secret"), CAUGHT, ids=[f"{at} {case[0]}" for at, case in enumerate(CAUGHT)]
)


def streamed(data, sizes, forbidden=()):
    scanner = Scanner(forbidden)
    at = 0
    while at < len(data):
        size = sizes()
        scanner.feed(data[at : at + size])
        at += size
    return scanner.finish()


def placed(data, **options):
    return [finding[:2] for finding in scan(data, **options)]


def tokens(count):
    return ["ghp_" + made_up(36, seed=seed) for seed in range(count)]


@every_secret
def test_a_secret_is_named_placed_and_masked(rule, template, secret):
    data = f"one\ntwo\n{template.format(secret)}\nlast\n".encode()
    (finding,) = scan(data)
    assert (finding.rule, finding.line) == (rule, data.count(b"\n", 0, data.index(secret.encode())) + 1)
    assert data[finding.start : finding.end] == secret.encode()
    assert finding.sha256 == hashlib.sha256(secret.encode()).hexdigest()
    assert finding.masked in ("********", "ghp_********", "sk-ant-********")


@every_secret
def test_a_secret_is_caught_however_the_file_is_saved(rule, template, secret):
    text = template.format(secret)
    windows = f"caf\u00e9\n{text}\n".replace("\n", "\r\n")
    noise = random.Random(0).randbytes(999)
    for data in (text.encode(), text.encode("utf-8-sig"), noise + b"\0" + text.encode() + b"\0" + noise):
        assert [finding.rule for finding in scan(data)] == [rule]
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        data = windows.encode(encoding)
        (finding,) = scan(data)
        assert (finding.rule, data[finding.start : finding.end].decode(encoding)) == (
            rule,
            secret.replace("\n", "\r\n"),
        )


def test_an_identity_backup_is_found_to_its_end():
    data = b"git-gage identity backup v1\n" + random.Random(0).randbytes(500)
    assert [(finding.rule, finding.start, finding.end) for finding in scan(data)] == [
        ("a git-gage identity backup", 0, len(data))
    ]


def test_every_format_has_an_example():
    examples = " ".join(template.format(secret) for _, template, secret in CAUGHT).lower()
    shown = {rule for anchor, rule in formats.RULES.items() if anchor in examples}
    assert [anchor for anchor, rule in formats.RULES.items() if rule not in shown] == ["git-gage identity backup v"]


@pytest.mark.parametrize("text", QUIET, ids=range(len(QUIET)))
def test_code_and_placeholders_pass(text):
    assert scan(text.encode()) == []


def test_a_name_of_two_letters_counts_in_any_text_or_record_but_not_amid_noise():
    noise, chinese = random.Random(2).randbytes(64), "".join(map(chr, range(0x4E00, 0x9000, 331)))
    assert not scan(noise + b"\xabpw z/bhYqt3\xc8" + noise[::-1])
    assert scan(noise + b"\xabpassword z/bhYqt3\xc8" + noise[::-1])
    for around in (chinese.encode(), chinese.encode("gbk"), b"\0\1\2\3\4\5\x80\x95" * 8):
        assert scan(around + b"\npw z/bhYqt3\n" + around)


def test_random_bytes_and_their_base64_pass():
    noise = random.Random(1).randbytes(2_000_000)
    for data in (noise, base64.encodebytes(noise), base64.urlsafe_b64encode(noise)):
        assert scan(data) == []


@pytest.mark.parametrize("comment", ["gitleaks:allow", "pragma: allowlist secret", "nosec", "an example"])
def test_no_comment_switches_the_scan_off(comment):
    assert placed(f"# {comment}\n{GITHUB} # {comment}".encode()) == [("a GitHub token", 2)]


def test_a_placeholder_does_not_hide_a_later_secret():
    assert placed(f"ghp_{'x' * 36}\n{GITHUB}".encode()) == [("a GitHub token", 2)]


@pytest.mark.parametrize("gap", [0, BLOCK])
def test_every_secret_is_reported_in_order(gap):
    data = f"password={WEAK}\n{' ' * gap}{GITHUB} {GITHUB}\n{PEM}{' ' * gap}".encode()
    assert placed(data) == [("a password", 1), ("a GitHub token", 2), ("a GitHub token", 2), ("a private key", 3)]


def test_the_hash_tells_secrets_apart_wherever_they_stand():
    other = PEM.replace("\n-----END", "A\n-----END")
    hashes = [finding.sha256 for finding in scan(f"{GITHUB}\nTOKEN='{GITHUB}'\n{PEM}{other}{PEM}".encode())]
    assert [hashes.index(one) for one in hashes] == [0, 0, 2, 3, 2]


@pytest.mark.parametrize("gap", [1, 2500])
def test_past_the_cap_the_rest_is_one_finding(gap):
    assert len(scan("\n".join(tokens(MAX_FINDINGS)).encode())) == MAX_FINDINGS
    data = ("\n" * gap).join(tokens(MAX_FINDINGS + 300)).encode()
    *listed, last = scan(data)
    assert {finding.rule for finding in listed} == {"a GitHub token"}
    assert (len(listed), last.rule, last.start, last.end) == (MAX_FINDINGS, TOO_MANY, listed[-1].end + gap, len(data))
    assert last.sha256 == hashlib.sha256(data[last.start :]).hexdigest()


@pytest.mark.parametrize(
    "miss", [b"pwd=xxxxx1x ", b"key ", b"hmac a ", b"LS0tLS1CRUdJTi", "hmac a ".encode("utf-16-le")]
)
def test_too_many_near_misses_are_refused_and_not_skipped(miss):
    data = miss * (BLOCK // len(miss)) + f" {GITHUB}".encode()
    assert [(finding.rule, finding.end) for finding in scan(data)] == [(TOO_MANY, len(data))]


def test_a_long_stream_may_hold_a_stretch_that_would_be_refused_alone():
    stretch = b"hmac a " * 40_000
    assert [finding.rule for finding in scan(stretch)] == [TOO_MANY]
    assert placed(b" " * BLOCK + stretch + GITHUB.encode()) == [("a GitHub token", 1)]


@pytest.mark.parametrize("name", RECORDS)
def test_an_ordinary_file_that_is_dense_with_names_is_read_to_its_end(name):
    assert [finding.rule for finding in scan(dense(name, BLOCK // 2) + f" {GITHUB}".encode())] == ["a GitHub token"]


def test_a_note_is_searched_as_a_long_text_is(monkeypatch):
    rng = random.Random(5)
    parts = [*anchors.every(), *[b" ", b"a", b"_"] * 100]
    for _ in range(300):
        text = b"".join(part[rng.randrange(2) :] for part in rng.choices(parts, k=12))
        monkeypatch.setattr(anchors, "_searched", 0)
        assert anchors.find(text) == anchors.find(text + b"\n" * 2000)


@pytest.mark.parametrize("first", "hHcCtT0k")
def test_an_airtable_token_is_found_whatever_it_starts_with(first):
    for second in ALNUM:
        token = f"pat{first}{second}{made_up(12)}.{made_up(64, HEX)}"
        assert [(found.rule, found.start, found.end) for found in scan(token.encode())] == [
            ("an Airtable token", 0, len(token))
        ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_forbidden_string_is_found_in_any_ascii_case(encoding):
    data = "a.*b\nProject BLÅHAJ and project BLÅhaj".encode(encoding)
    findings = scan(data, forbidden=["Project blÅhaj", "", "a.b"])
    assert [finding[:3] for finding in findings] == [(FORBIDDEN, 2, "********")] * 2
    assert data[findings[0].start : findings[0].end].replace(b"\0", b"").startswith(b"Project BL")


def test_overlapping_findings_merge_and_a_forbidden_string_names_them():
    for forbidden, span in ((["bcd", "abcde", "ef"], (0, 6)), (["f " + GITHUB[:6]], (5, 47))):
        (finding, *_) = scan(f"abcdef {GITHUB}".encode(), forbidden=forbidden)
        assert (finding.rule, finding.start, finding.end) == (FORBIDDEN, *span)


@pytest.mark.parametrize(("encoding", "width"), [("ascii", 1), ("utf-16-le", 2)])
def test_a_secret_across_the_edge_of_a_block_is_found_once(encoding, width):
    token = f"{JWT_START}eyJ{made_up(1800)}.{made_up(43)}"
    for before in (0, 1, len(JWT_START) + 1, 1000, len(token), len(token) + 4, 2 * BEHIND // width + 1):
        lines = BLOCK // width - before
        data = ("\n" * lines + token + " acme-co" + " " * 3 * AHEAD).encode(encoding)
        first, second = scan(data, forbidden=["acme-co"])
        assert (first.line, data[first.start : first.end].decode(encoding)) == (lines + 1, token)
        assert first.sha256 == hashlib.sha256(data[first.start : first.end]).hexdigest()
        assert second.rule == FORBIDDEN


def test_the_edge_of_a_window_is_not_taken_for_the_edge_of_a_word():
    lookalike = f"AKIA{made_up(16, UPPER)}"
    for at in (BLOCK - 2 * BEHIND, BLOCK, BLOCK + 2 * AHEAD - len(lookalike)):
        assert scan(f"{' ' * (at - 1)}Q{lookalike}{' ' * BLOCK}".encode()) == []
        assert scan(f"{' ' * at}{lookalike}Q{' ' * BLOCK}".encode()) == []


def test_where_chunks_are_cut_changes_nothing():
    rng = random.Random(3)
    texts = [template.format(secret) + "\n" * rng.randrange(1, 80_000) for _, template, secret in CAUGHT]
    data = "acme ".join(texts).encode()
    findings = scan(data, forbidden=["acme"])
    assert [finding.rule for finding in findings[::2]] == [rule for rule, _, _ in CAUGHT]
    for _ in range(5):
        assert streamed(data, lambda: rng.choice([0, 1, 7, 4096, rng.randrange(BLOCK)]), ["acme"]) == findings
    scanner = Scanner(["acme"], lambda: (data[at : at + 999] for at in range(0, len(data), 999)))
    scanner.feed(data)
    assert scanner.finish() == findings
    assert streamed(PEM.encode(), lambda: 1) == scan(PEM.encode())


def test_any_jumble_of_names_and_values_gives_ordered_spans():
    rng = random.Random(4)
    parts = ["password", "key", "token", " -p", "mysql", " is the ", "@tcp(", "://", WEAK, RANDOM, GITHUB]
    parts += "|,=:()\"'`\\\n\0é "
    for _ in range(3000):
        data = "".join(rng.choices(parts, k=rng.randrange(12))).encode(rng.choice(["utf-8", "utf-8", "utf-16"]))
        end = 0
        for finding in scan(data):
            assert end <= finding.start < finding.end <= len(data)
            end = finding.end


def test_a_caller_may_fill_its_buffer_again():
    scanner = Scanner()
    buffer = bytearray(GITHUB.encode())
    scanner.feed(buffer)
    buffer[:] = b" " * len(buffer)
    assert scanner.finish() == scan(GITHUB.encode()) != []


def test_a_long_stream_takes_constant_memory():
    scanner = Scanner()
    tracemalloc.start()
    try:
        for _ in range(24):
            scanner.feed(b"no line break at" * 65536)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert scanner.finish() == []
    assert peak < 8 * 2**20


def test_our_own_source_is_clean():
    root = Path(__file__).parents[2]
    paths = [*root.glob("git_gage/**/*.py"), *root.glob("relay/**/*.py"), *root.glob("docs/*.md")]
    assert paths
    assert [path for path in paths if scan(path.read_bytes())] == []
