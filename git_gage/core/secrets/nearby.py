"""A value near a telling name, in any syntax.

No syntax is parsed. From a name, the scan walks over punctuation and plain words to the next thing that could be
a value, and weighs three things: how telling the name is (`needs`), how closely the words between tie the value to
it (`links`), and how much the value looks like a secret (`values`).
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from git_gage.core.secrets import links, needs, services, spans, tokens, values, walks, words
from git_gage.core.secrets.finding import Hit
from git_gage.core.secrets.needs import KEY, LOGIN, PASSWORD, SECRET, SHORT_PASSWORD
from git_gage.core.secrets.rule import CONTEXT, LOST, SERVICE, Rule, Tries, compiled, line_before
from git_gage.core.secrets.values import RANDOM, STRONG

_TITLES = {SECRET: "a secret value", KEY: "a secret key"}
_CANDIDATES = 3


_NAMES = {
    PASSWORD: words.PASSWORDS,
    SHORT_PASSWORD: words.SHORT_PASSWORDS,
    SECRET: words.SECRETS,
    KEY: words.KEYS,
    LOGIN: words.LOGINS,
}
WORDS = [word for names in _NAMES.values() for word in names]


def rules(word: str) -> list[Rule]:
    return [_rule(word, kind) for kind, names in _NAMES.items() if word in names]


def _rule(word: str, kind: str) -> Rule:
    walk = walks.TO_TOKEN if kind in _TITLES else walks.TO_PASSWORD
    return Rule(walk, partial(_judge, kind), len(word) - len(word.rstrip(words.ENDINGS + "(")))


@cache
def service_anchors() -> dict[str, str]:
    """Each way to write a service's name, with its row of the table."""
    rows = {row.partition(" | ")[0].lower(): row for row in services.TABLE.splitlines()}
    return rows | {name.replace(" ", gap): row for name, row in rows.items() if " " in name for gap in ("", "_")}


def service_rules(anchor: str) -> Iterator[Rule]:
    if row := service_anchors().get(anchor):
        service, form = row.split(" | ")
        yield Rule(walks.TO_TOKEN, partial(_judge_service, tokens.title(service), form))


def _candidates(text: bytes, gate: re.Match[bytes], judge: Callable[[int, int, int], Tries]) -> Tries:
    """Give `judge` the span and the tie of the first few things after a name that could be its value."""
    name_end = after = gate.end(1)
    for _ in range(_CANDIDATES):
        start, end, is_quoted = spans.value_at(text, after, gate.end())
        yield 2 + (gate.end() - after) // 32
        yield (link := links.plain(text[name_end:start]))
        tie = links.tie(link)
        # Only a sentence, or a declaration with a default, can tie a later value after this one is apart.
        is_sentence = link.endswith(b" ") and b";" not in link
        if not tie and not is_sentence and not _declares(text[start : name_end + 140].lower()):
            return
        end = spans.value_end(text, start, end, is_quoted)
        yield (end - start) // 40
        if tie:
            for step in judge(start, end, tie):
                yield step
                if isinstance(step, Hit):
                    return
        after = max(end, gate.end() + 1)
        if end - start > 31 or after - name_end > 120 or not (following := gate.re.match(text, after)):
            return
        yield 2 + (following.end() - after) // 50
        if following.lastgroup == LOST:
            return
        gate = following


def _declares(text: bytes) -> bool:
    return text.find(b"default") >= 0 or text.find(b"value") >= 0


def _judge(kind: str, text: bytes, at: int, gate: re.Match[bytes]) -> Tries:
    head, word = spans.name_before(text, at), text[at : gate.start()]
    yield head + word + gate[1]
    need = needs.of(kind, head, word, gate[1])
    # An AWS resource name has ":secret:" before the name of one.
    if need and not (text[at - 1 : at] == b":" and text[at - 2] in b"0123456789*:"):
        yield from _candidates(text, gate, partial(_judge_value, kind, need, word, text))


def _judge_value(kind: str, need: needs.Need, word: bytes, text: bytes, start: int, end: int, tie: int) -> Tries:
    value = text[start:end]
    least = (need.if_hex if values.is_hex(value) else need.if_mixed)[tie]
    if least > RANDOM or len(value) < values.SHORTEST[least]:
        return
    if kind in _TITLES and (len(value) < 12 or values.is_label(value)):
        return
    yield 2
    if spans.is_code(text, start, end) or (len(word) < 3 and spans.is_amid_noise(text, start, end)):
        return
    yield values.cost(value)
    grade = values.grade(value, least)
    if grade == RANDOM or (grade and _stands_as_password(text, start, end, word, kind)):
        end = spans.whole_end(text, start, end)
        yield (end - start) // 500
        if text.find(b"EXAMPLE", start, end) < 0:
            yield Hit(start, end, CONTEXT, _TITLES.get(kind, "a password"))


def _stands_as_password(text: bytes, start: int, end: int, word: bytes, kind: str) -> bool:
    """A value that is short, or not quite random, could also be a name or a word in a label."""
    value = text[start:end]
    if value.lower().endswith(word.lower()) or (kind in _TITLES and value.isalpha()):
        return False
    return spans.stands_alone(text, start, end)


def _judge_service(title: str, form: str, text: bytes, _: int, gate: re.Match[bytes]) -> Tries:
    yield 1
    if words.ABOUT.isdisjoint(links.split(gate[1])):
        yield from _candidates(text, gate, partial(_judge_service_value, title, *tokens.parse(form), text))


def _judge_service_value(
    title: str, alphabet: bytes, least: int, exact: bool, text: bytes, start: int, end: int, tie: int
) -> Tries:
    value = text[start:end]
    fits = (len(value) == least if exact else len(value) >= least) and not value.translate(None, alphabet)
    if fits and tie >= links.INTRODUCED:
        yield values.cost(value)
        if values.grade(value, RANDOM if least >= 20 else STRONG):
            yield Hit(start, end, SERVICE, title)


def _judge_flag(commands: frozenset[bytes], text: bytes, at: int, gate: re.Match[bytes]) -> Tries:
    yield 4
    if commands.isdisjoint(compiled(r"\w+").findall(line_before(text, at, 200))):
        return
    start, end, is_quoted = spans.value_at(text, gate.start(), gate.end())
    end = spans.value_end(text, start, end, is_quoted)
    yield 6 + values.cost(text[start:end])
    if values.grade(text[start:end]) and not spans.is_code(text, start, end):
        yield Hit(start, end, CONTEXT, "a password")


def _judge_earlier(text: bytes, at: int, gate: re.Match[bytes]) -> Tries:
    """The value comes first: "use V as the password", or `echo V | docker login`."""
    chunk = line_before(text, at, 256).rpartition(b" ")[2]
    value = chunk.strip(b"`'\"*")
    yield 4 + values.cost(value)
    is_password = not gate[1].endswith((b"token", b"secret", b"key"))
    if words.NOT_SECRET.isdisjoint(gate[0].split()) and values.grade(value, STRONG if is_password else RANDOM):
        start = at - len(chunk) + chunk.index(value)
        if not spans.is_code(text, start, start + len(value)):
            yield Hit(start, start + len(value), CONTEXT, "a password" if is_password else _TITLES[SECRET])


_EARLIER = Rule(
    r"(?:[\w-]{1,20}+ ){0,3}?(pass(?:word|phrase)|token|secret|(?:API|api|access) key)\b"
    r"(?! (?:id|ID|hash|name|fix|bug|commit))",
    _judge_earlier,
)
RULES = {
    **{flag: Rule(r""" ?["']?(?=[^\s"'-]\S{5})""", partial(_judge_flag, names)) for flag, names in words.FLAGS.items()},
    **{f" {verb} {article} ": _EARLIER for verb in ("as", "is") for article in ("the", "your", "my", "our")},
    **{f" | {command}": Rule("()", _judge_earlier) for command in ("docker login", "chpasswd", "sudo -s", "gh auth")},
}
