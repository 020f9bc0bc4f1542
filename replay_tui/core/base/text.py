"""Plain text: making it safe and short enough to show, splitting it, and wording numbers."""

import re

# Controls (but not tab and newline), bidirectional controls, half surrogates and non-characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    "\ud800-\udfff\ufffe\uffff]"
)
ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])"
)


def printable(text: str) -> str:
    """Replace everything that could steer a terminal with U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def strip_escapes(text: str) -> str:
    return ESCAPE_SEQUENCE.sub("", text) if "\x1b" in text else text


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def one_line(text: str, width: int = 200) -> str:
    """Make text printable, put it on one line, and cut it to `width`."""
    start = strip_escapes(text.lstrip()[: width * 8])
    return shorten(printable(" ".join(start.split())), width)


def count_of(count: int, noun: str, plural: str = "") -> str:
    """Word a count with its noun, as in "1 step" or "1,200 steps"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def dollars(amount: float | None) -> str:
    """Word a cost: with cents while they matter, and as nothing if it is not known."""
    if amount is None:
        return ""
    if amount < 0.005:
        return "<$0.01"
    return f"${amount:,.2f}" if amount < 99.995 else f"${amount:,.0f}"


def short_number(number: int) -> str:
    if number < 10_000:
        return f"{number:,}"
    return f"{number / 1000:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"


def split_lines(text: str, keep_ends: bool = False) -> list[str]:
    """Split a text at LF alone: `str.splitlines` also splits at form feeds and U+2028."""
    lines = text.split("\n")
    last = lines.pop()
    return ([line + "\n" for line in lines] if keep_ends else lines) + ([last] if last else [])


def lines_without_ends(text: str) -> list[str]:
    """Split a text into lines, whether they end in LF or in CRLF."""
    return [line.removesuffix("\r") for line in split_lines(text)]
