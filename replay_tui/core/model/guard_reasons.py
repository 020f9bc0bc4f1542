"""The reason that a guard gives an agent. A transcript keeps it, and so names the guard."""

import re

REASON_START = "replay-tui guard `"
_NAMED = re.compile(rf"{REASON_START}([^`\n]{{1,100}})`")


def reason_of(guard: str, message: str) -> str:
    return f"{REASON_START}{guard}`: {message}"


def guard_named_in(text: str) -> str:
    """Give the first guard whose reason is in a text, or nothing."""
    named = _NAMED.search(text)
    return named[1] if named else ""
