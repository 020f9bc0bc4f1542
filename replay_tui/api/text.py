"""Helpers that make recorded text safe to show, and that word counts, times and JSON."""

from replay_tui.core.base.jsontext import Json, compact, content_hash, without_empty
from replay_tui.core.base.redaction import MARK
from replay_tui.core.base.text import (
    ESCAPE_SEQUENCE,
    count_of,
    dollars,
    one_line,
    printable,
    short_number,
    split_lines,
    strip_escapes,
)
from replay_tui.core.base.times import format_time, long_time, short_date, short_duration

__all__ = [
    "ESCAPE_SEQUENCE",
    "MARK",
    "Json",
    "compact",
    "content_hash",
    "count_of",
    "dollars",
    "format_time",
    "long_time",
    "one_line",
    "printable",
    "short_date",
    "short_duration",
    "short_number",
    "split_lines",
    "strip_escapes",
    "without_empty",
]
