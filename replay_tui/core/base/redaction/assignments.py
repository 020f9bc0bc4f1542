"""Reading the value that a name is given, in a program, a settings file or a command line."""

import re
from dataclasses import dataclass

from replay_tui.core.base.redaction import values

# Quotes are escaped where the text is JSON inside JSON.
_QUOTED = re.compile(
    rb"""(?P<quote>\\*["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4000}+)(?P=quote)"""
)
_BARE = re.compile(rb"""(?:\\*["'])?(?P<value>[^\s"'`\\]{1,8000})""")
# What follows a bare value: the next parameter or command, a closing tag, or punctuation.
_AFTER_BARE = re.compile(rb"[&;,][\w.-]{1,30}=(?!=|$)|;User |&&|</|[&;,]+$")
_NAME_START = re.compile(rb"(?:\\[nrt]|\x1b\[[\d;]*m)?([\w-]*)\Z")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Value:
    text: str
    span: tuple[int, int]
    is_quoted: bool
    ends_line: bool


def value_at(text: bytes, position: int) -> Value | None:
    """Read the value that starts here, without its quotes."""
    quoted = _QUOTED.match(text, position)
    match = quoted or _BARE.match(text, position)
    if not match:
        return None
    start, end = match.span("value")
    if not quoted and (after := _AFTER_BARE.search(text, start, end)):
        end = after.start()
    ends_line = text[end : end + 1] in (b"", b"\n", b"\r", b"&", b";", b'"', b"'", b"\\")
    value = text[start:end].decode("utf-8", "replace")
    return Value(value, (start, end), bool(quoted), ends_line) if value else None


def name_around(text: bytes, start: int, end: int) -> str:
    """Give the whole of a name, of which a pattern has matched the end."""
    lead = _NAME_START.search(text, max(start - _LONGEST_NAME, 0), start)
    return ((lead[1] if lead else b"") + text[start:end]).decode("latin-1")


def assigns_secret(name: str, sign: str, value: Value) -> bool:
    """Tell whether an assignment's value is a secret, rather than code or a placeholder."""
    if name == "PASS":
        if sign != "=" and value.text.startswith(("Test", "Example", "Fuzz")):
            return False  # Go's report of a test that passed.
        name = "PASSWORD" if sign == "=" else name
    if not values.is_secret(name, value.text):
        return False
    if value.is_quoted or (sign == "=" and name.isupper()):
        return True
    # What is left may be code: `token=token`, `password: Password`, `secret = load()`.
    is_setting = "pass" in name.lower() and sign in ("=", ": ") and value.ends_line
    return (is_setting and _is_bare_password(value.text)) or not values.is_code(value.text)


def _is_bare_password(text: str) -> bool:
    is_word = text.isalpha() and text.islower() and "pass" not in text
    return is_word or bool(re.fullmatch(r"\w*\d\w*[(\[{<][^)\]}>]+", text))
