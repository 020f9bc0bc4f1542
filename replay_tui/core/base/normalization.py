"""Removing what varies from a message, so that repeats of one error compare equal."""

import re
from functools import lru_cache

from replay_tui.core.base.text import one_line

_VARYING = [
    (re.compile(pattern), blank)
    for pattern, blank in (
        (r"\b\w+://\S+", "<url>"),
        (r"(?:\b[A-Za-z]:(?=[/\\]))?[\w.~@+-]*(?:[/\\][\w.@+-]+)+[/\\]?(?::\d+)*", "<path>"),
        (
            r"\b[\w.-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|c|cc|cpp|h|sh|md|txt|json|ya?ml"
            r"|toml|lock|log|csv|html|css|sql|cfg|ini)\b(?::\d+)*",
            "<path>",
        ),
        (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b", "<id>"),
        (r"\b(?=\w*\d)(?:(?=\d*[a-f])[0-9a-f]{7,}|[a-z]+_[0-9A-Za-z]*\d[0-9A-Za-z]{5,})\b", "<id>"),
        (r"\d+(?:\.\d+)*", "<n>"),
    )
]


@lru_cache(maxsize=50_000)
def normalize_message(text: str) -> str:
    """Replace a message's URLs, paths, ids and numbers with placeholders such as `<path>`."""
    text = one_line(text, 300)
    for pattern, blank in _VARYING:
        text = pattern.sub(blank, text)
    return text
