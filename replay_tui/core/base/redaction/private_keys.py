"""Finding the lines of a private key, in a file, a diff or a listing, whole or cut off.

Only the base64 of each line is taken, so that signs, numbers and quotes stay where they are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from replay_tui.core.base.redaction import values

Span = tuple[int, int]

HINT = (
    r"PRIVATE KEY(?: BLOCK)? ?----"
    r"|(?:\n|\\[nt]|[a-z][:-]\d+[:-])[^A-Za-z\n]*[A-Za-z][A-Za-z+/]*\d[A-Za-z0-9+/]{20,}[\r\n\\\"']"
)
"""An RE2 pattern for the texts in which `find` may find something."""

_MARKER = re.compile(rb"---- ?(BEGIN|END) ([A-Z0-9 ]{1,40})----")
_LINE = re.compile(rb"(?:[^\n\\]++|\\++(?!n))*+(\n|\\+n|\Z)")
# A leading `+` may be the sign of a diff.
_RUN = re.compile(rb"\\[rt]|([A-Za-z0-9/][A-Za-z0-9+/]{15,}+=*+)(?![.:_(]\w)")
_ALONE = re.compile(
    rb"(?:[\w./-]+[:-]\d+[:-]| *\d+(?:\xe2\x86\x92|\t|\\+t|[:|-]))?[-+<>#\"'`\\ \t]*+"
    rb"(?!\d+\b)([A-Za-z0-9/=][A-Za-z0-9+/]*+=*+)(?:\\+r|[-\"'`\\,;+ \r])*+"
)
_FULL_WIDTHS = (63, 64, 69, 70)
# Headers, the start of a hunk or a note of a cut may stand between the lines of one key.
_MOST_LINES_BETWEEN = 8


@dataclass(frozen=True)
class _Line:
    number: int
    runs: list[Span]
    is_full: bool
    """Whether it holds nothing but as much base64 as PEM or OpenSSH puts on a line."""


def find(text: bytes) -> Iterator[Span]:
    """Find key material: by a private key's BEGIN or END line, or full lines that have neither."""
    for before, after in pairwise([None, *_MARKER.finditer(text), None]):
        opening = before[2] if before and before[1] == b"BEGIN" else b""
        closing = after[2] if after and after[1] == b"END" else b""
        is_opened, is_closed = b"PRIVATE KEY" in opening, b"PRIVATE KEY" in closing
        is_public = (opening or closing) and not (is_opened or is_closed)
        if not is_public:
            start, end = before.end() if before else 0, after.start() if after else len(text)
            yield from _between_markers(text, start, end, is_opened, is_closed)


def _between_markers(
    text: bytes, start: int, end: int, is_opened: bool, is_closed: bool
) -> Iterator[Span]:
    lines = [(line.start(), line.start(1)) for line in _LINE.finditer(text, start, end)]
    for block in _blocks(text, lines):
        if (
            (is_opened and (is_closed or block[0].number <= _MOST_LINES_BETWEEN))
            or (is_closed and len(lines) - block[-1].number <= _MOST_LINES_BETWEEN)
            or any(a.is_full and b.is_full for a, b in pairwise(block))
        ):
            for line in block:
                yield from line.runs
                yield from _short_parts(text, lines, line)


def _blocks(text: bytes, lines: list[Span]) -> list[list[_Line]]:
    """Group the lines that hold long runs of base64."""
    blocks: list[list[_Line]] = []
    for number, span in enumerate(lines):
        if line := _read_line(text, number, span):
            if blocks and number - blocks[-1][-1].number <= _MOST_LINES_BETWEEN:
                blocks[-1].append(line)
            else:
                blocks.append([line])
    return blocks


def _read_line(text: bytes, number: int, span: Span) -> _Line | None:
    runs = [run for run in _RUN.finditer(text, *span) if run[1]]
    if runs and (alone := _ALONE.fullmatch(text, *span)):
        is_hash = re.fullmatch(rb"[0-9a-fA-F]+", alone[1])
        return _Line(number, [alone.span(1)], len(alone[1]) in _FULL_WIDTHS and not is_hash)
    spans = [run.span(1) for run in runs if values.looks_random(run[1].decode())]
    return _Line(number, spans, False) if spans else None


def _short_parts(text: bytes, lines: list[Span], line: _Line) -> Iterator[Span]:
    """Find a key's last line, or a line that was cut, beside one of its long lines."""
    for span in lines[max(line.number - 1, 0) : line.number + 2]:
        if alone := _ALONE.fullmatch(text, *span):
            yield alone.span(1)
    # A shell prints an unquoted key on one line, with spaces for its breaks.
    last = re.compile(rb" ([A-Za-z0-9+/]+=*) -?")
    if tail := last.fullmatch(text, line.runs[-1][1], lines[line.number][1]):
        yield tail.span(1)
