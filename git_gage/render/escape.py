"""The one place where characters that could hide or mislead are spelled out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_PLAIN_ASCII = bytes(range(0x20, 0x7F)) + b"\t\n"
_ASCII_CONTROLS = r"(?P<keep>\r(?=\n))|[^ -~\t\n]"  # all that `_suspects` finds in ASCII
# Unicode calls these default-ignorable, though Python calls them printable.
_BLANK_MARKS = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
_HIDDEN = r"[[\p{Cc}\p{Cs}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]--[\t\n]]"
_JOINING = "Arab Syrc Nkoo Mong Hebr Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr Tibt"
_RIGHT_TO_LEFT = r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]--\p{Default_Ignorable_Code_Point}]"
# The flags of England, Scotland and Wales are the only emoji made of tag characters.
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f" for region in ("gbeng", "gbsct", "gbwls")
)
_SCRIPTS = "".join(rf"\p{{scx={script}}}" for script in _JOINING.split())
# Each is one character that changes how its visible neighbour looks. In any other place it only carries data.
_IN_A_SEQUENCE = (
    r"\r(?=\n)",
    rf"(?<=\U0001f3f4)(?:{_FLAGS})",
    r"(?<=[\p{Emoji}--\p{ASCII}])[\ufe0e\ufe0f]",
    r"(?<=[0-9#*])\ufe0f(?=\u20e3)",
    r"(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})",
    rf"(?<=[[{_SCRIPTS}]&&[\p{{L}}\p{{M}}]--[\p{{scx=Latn}}\p{{Default_Ignorable_Code_Point}}]])[\u200c\u200d]",
    r"(?<=\p{Ideographic})[\ufe00-\ufe02\U000e0100-\U000e011f]",
    r"(?<=[\p{Mongolian}&&\p{L}])[\u180b-\u180f]",
    rf"(?<={_RIGHT_TO_LEFT}[ -@]?)[\u200e\u200f\u061c]",
    rf"[\u200e\u200f\u061c](?=[ -@]?{_RIGHT_TO_LEFT})",
)


@cache
def _suspects() -> regex.Pattern[str]:
    """`regex` knows Unicode's properties, and its latest emoji. It is slow to import, and most text never needs it."""
    import regex

    return regex.compile(f"(?={_HIDDEN})(?:(?P<keep>{'|'.join(_IN_A_SEQUENCE)})|.)", regex.V1 | regex.DOTALL)


def _is_plain(text: str) -> bool:
    """Most text is nearly all ASCII, and bytes are sifted many times faster than a pattern is searched for."""
    unusual = (text.replace("\r\n", "") if "\r" in text else text).encode(errors="surrogatepass")
    unusual = unusual.translate(None, _PLAIN_ASCII)
    if not unusual:
        return True
    import re

    rest = unusual.decode(errors="surrogatepass").replace("\xa0", "").replace("\u3000", "")
    return rest.isprintable() and not re.search(_BLANK_MARKS, rest)


def _spell(character: str) -> str:
    point = ord(character)
    if 0xDC80 <= point <= 0xDCFF:
        return f"\\x{point - 0xDC00:02x}"
    return f"\\x{point:02x}" if point < 0x80 else f"\\u{{{point:x}}}"


def block(text: str) -> tuple[str, int]:
    """Text with its lines and tabs kept and all that could hide or mislead spelled out, and how many were."""
    if _is_plain(text):
        return text, 0
    import re

    count = 0

    def replace(match: re.Match[str] | regex.Match[str]) -> str:
        nonlocal count
        if match["keep"]:
            return match[0]
        count += 1
        return _spell(match[0])

    def spelled(line: str) -> str:
        if _is_plain(line):
            return line
        return re.sub(_ASCII_CONTROLS, replace, line) if line.isascii() else _suspects().sub(replace, line)

    # The pattern is slow, so only the lines that need it meet it.
    shown = []
    for part in _parts(text):
        lines = () if _is_plain(part) else part.splitlines(keepends=True)
        shown += list(map(spelled, lines)) or [part]
    return "".join(shown), count


def encoded(data: bytes) -> tuple[bytes, int]:
    """As `block`, from any bytes to UTF-8."""
    unusual = data.translate(None, _PLAIN_ASCII)
    if not unusual or len(unusual) == data.count(b"\r\n"):
        return data, 0
    shown, count = block(data.decode(errors="surrogateescape"))
    return shown.encode() if count else data, count


def _parts(text: str) -> Iterator[str]:
    """A few thousand characters at a time, in whole lines."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 4096) + 1 or len(text)
        yield text[start:end]
        start = end


def line(text: str) -> tuple[str, int]:
    """As `block`, but the result is always one line."""
    if text.isascii() and text.isprintable():
        return text, 0
    breaks = text.count("\n") + text.count("\r") + text.count("\t")
    shown, count = block(text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t"))
    return shown, count + breaks
