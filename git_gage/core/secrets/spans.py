"""Where a name or a value starts and ends, whatever the syntax around it."""

from git_gage.core.secrets.rule import LONGEST, Hinted, compiled, end_of

_QUOTES = b"\"'`"
_JUDGED = 160
_FIRST_PART = rf"""[^\0- "'`\x7f-\xff]{{1,{_JUDGED}}}+"""
_CHUNK_BYTES = bytes(byte for byte in range(33, 127) if byte not in _QUOTES)
_NAME_BYTES = b"_-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
# What touches a bare value without being part of it: signs, tags and emphasis.
_LEAD = (
    r"(?>(?:[*)\]}</${-]*(?:[A-Za-z][a-z_-]{2,}+(?:[A-Z][a-z]+)*|[A-Z_]{4,}+|[td][dht]|\b[bp])?(?>(?:\\[nrt]|[=:>|,])+)(?:(?<=:)-)?)*)"
    r"(?:<!\[CDATA\[|\*\*|\(|[A-Za-z][a-z]{2,}\w*\()?"
)
_TRAIL = r"</|<br|\]\]>|\\[nrt]|[&;,][A-Za-z][a-z_]{1,}[\w -]{0,30}=|^[\w+/=.~-]{16,}+(?=[,;|&]\w)"
_CODE = Hinted(
    {
        # A call or an index.
        "( [ <": r"\W{0,2}[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*+)*[(\[<](?!/|br)"
        r"""(?:[^\s"']*[)\]>;{,](?:\s|\Z)|[\w.,()\[\]]*[\s"'])""",
        # Another name being set.
        "= :": r"[\w.-]++(?: = |:\s)|(?:[a-z_.-]{3,}+|[A-Z_]{3,}+)\d*+(?:[_A-Z][a-z]+)*=[^=\s]",
        ".": r"[A-Za-z_]\w{0,20}+(?:\.[A-Za-z_]\w{0,20}+)+[\s,;)]",  # An attribute.
        "; , )": r"\w*(?:[A-Z][a-z]{2,}){3}[;,)]",  # A type.
        ". , ) <<": r"\w{1,12}[.,)]\w{1,12}[.,)(=]\w*[.,)(=;]|\w{1,3},\w{1,20}:|![01],|\d<<",  # Minified code.
        ",": r"\w+,\w+,\w+,|[A-Za-z_]{3,}\d*,\w+\s",  # A list.
        "< {": r"<[\w -]+>|\{\w+(?:![rs])?\}",  # A hole to fill.
    }
)


def name_before(text: bytes, at: int) -> bytes:
    """The part of a name that comes before `at`, or the word before it if it starts there."""
    before = text[max(at - 32, 0) : at]
    rest = before.removesuffix(b" ").rstrip(_NAME_BYTES)
    if before.endswith(b" ") and (
        rest.endswith(b"=") or (not rest and at > 32)
    ):  # That word is a value, as in level=info key=V.
        return b""
    return before[len(rest) - rest.endswith((b";", b"?", b"&")) :]


def value_at(text: bytes, after: int, at: int) -> tuple[int, int, bool]:
    """Where the value starts that holds `at` and starts from `after` on, how far it may run, and if it is quoted."""
    start = after + len(text[after:at].rstrip(_CHUNK_BYTES))
    end = end_of(_FIRST_PART, text, at)
    quote = text[start - 1]
    if quote in _QUOTES and text[end : end + 1] == bytes([quote]) and start > after:
        is_between_strings = start < at and compiled(r"""[:,=)\]]{1,3}\w*\(?["']|>.*</""").match(text, start, end + 1)
        if not is_between_strings:
            return start, end, True
    return end_of(_LEAD, text[start:at], 0) + start if start < at else start, end, False


def value_end(text: bytes, start: int, end: int, is_quoted: bool) -> int:
    """Where that value ends, or its first part if it is long."""
    if is_quoted:
        return end - (text[end - 1] == ord("\\"))
    value = text[start:end]
    if value.translate(None, _NAME_BYTES) and (trail := compiled(_TRAIL).search(value)):
        value = value[: trail.start() or trail.end()]
    return start + len(value.rstrip(b".,;:)]}>|\\").removesuffix(b"**"))


def is_code(text: bytes, start: int, end: int) -> bool:
    """Whether what looked like a value is an expression, or the name of a field."""
    if text[start - 1] in _QUOTES and text[end : end + 1] == text[start - 1 : start]:
        return text[end + 1 : end + 2] == b":" and text[end + 2 : end + 3] != b"\n"
    after = text[end : end + 3]
    if text[start:end].isalnum() and after != b" = " and not after.removeprefix(b".")[:1].strip():
        return False  # One word by itself.
    return _CODE.match(text[start : start + 128])


def is_amid_noise(text: bytes, start: int, end: int) -> bool:
    """Compressed or encrypted bytes spell a name of two letters, and a value, about once in each gigabyte."""
    around = set(text[max(start - 64, 0) : start] + text[end : end + 64])
    return sum(byte > 127 for byte in around) >= 24 and sum(0 < byte < 32 for byte in around) >= 5


def stands_alone(text: bytes, start: int, end: int) -> bool:
    """Whether a value is neither one word of a quoted phrase, nor a variable that code passes on."""
    before, after = text[start - 1 : start], text[end : end + 1]
    if before in _QUOTES:
        return after != b" "
    is_passed = after in (b",", b")", b";") and compiled(r"[A-Za-z_]+\d{0,3}[A-Za-z_]*").fullmatch(text, start, end)
    return not is_passed or before + after == b"=;"


def whole_end(text: bytes, start: int, end: int) -> int:
    """Where a value ends that is long, or that opens a quoted string with spaces in it."""
    if end - start >= _JUDGED - 2:
        return end_of(rf"[\w+/=.~%-]{{0,{LONGEST}}}+", text, end)
    quote = text[start - 1 : start]
    if quote not in _QUOTES or text[end : end + 1] != b" ":
        return end
    rest, closed, _ = text[end : end + 128].partition(quote)
    return end + len(rest) if closed and b"\n" not in rest else end
