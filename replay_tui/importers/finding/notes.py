"""Telling a note that quotes records from a transcript that has stray lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.decoding import UnreadableText, open_text

_LINES_SAMPLED = 400
_RECORDS_PER_LINE_OF_PROSE = 10
_OPENING = re.compile(r'[\s\ufeff\x00]*(\[\s*$|\[?\s*\{\s*("|$))')
_INSIDE_JSON = re.compile(r'\s*["}\]]')
_INTRODUCES_A_QUOTE = re.compile(r"^\s*(```|~~~)|[:?]\s*$")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def is_note(path: Path) -> bool:
    """Tell whether a file that holds records is really prose about them.

    It is if the prose has as many lines as the records. It also is if the prose is laid out as
    people write, unless the records far outnumber it. One that opens with two records has to meet
    both conditions, and one that opens with ten never is.
    """
    opening = records = prose = blank = 0
    has_introduction = False
    for line in islice(_lines(path), _LINES_SAMPLED):
        # An indented document may follow one line that its program printed.
        if _OPENING.match(line) or (records and prose <= 1 and _INSIDE_JSON.match(line)):
            records += 1
        elif line.isspace():
            blank += 1
        elif _INTRODUCES_A_QUOTE.search(line):
            prose, has_introduction = prose + 1, True
        elif _TWO_LETTERS.search(line):
            prose += 1
        opening = opening if prose else records
        if opening == _RECORDS_PER_LINE_OF_PROSE:
            return False
    is_laid_out = has_introduction or (prose > 1 and blank > 0)
    is_mostly_prose = prose > 0 and records <= prose
    if opening >= 2:
        return is_laid_out and is_mostly_prose
    return records < prose * _RECORDS_PER_LINE_OF_PROSE if is_laid_out else is_mostly_prose


def _lines(path: Path) -> Iterator[str]:
    with suppress(UnreadableText), open_text(path, errors="replace") as file:
        while line := file.readline(limits.RECORD_BYTES):
            yield line
