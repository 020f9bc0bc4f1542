"""Recorded text in a Markdown report, where it must not become a link, an image or a mention."""

import re

from replay_tui.core.base.text import one_line, printable, strip_escapes

_SPECIAL = re.compile(r"[\\`*\[\]<>|~&#!]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]|(?<=^\d)[.)]")


def escaped(text: str, width: int = 300) -> str:
    """Turn text into one line of Markdown that shows as written."""
    # A backslash does not stop a forge from making a mention or a bare link. Code marks do.
    parts = re.split(r"((?<!\w)@[\w/-]+|\w+://\S+|www\.\S+)", one_line(text, width))
    return "".join(
        code(part) if index % 2 else _SPECIAL.sub(r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )


def code(text: str) -> str:
    """Turn text into a code span, with a fence longer than any run of backticks in it."""
    text = one_line(text, 300)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def fenced(text: str) -> str:
    """Turn text of any length into a code block, which nothing in it can end."""
    text = printable(strip_escapes(text))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
