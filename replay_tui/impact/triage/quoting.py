"""Places and diffs in Markdown, cut down to fit into a brief."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from replay_tui.core.base.markdown import code, fenced
from replay_tui.core.base.text import shorten
from replay_tui.core.repository.diffs import FileDiff
from replay_tui.impact.short_answer import Span

_MOST_DIFF_LINES = 24
_LINES_BEFORE = 6
_WIDEST_LINE = 160
_MOST_PLACES = 5


def places(spans: Sequence[Span]) -> str:
    """Name each file once, as in `cart.py:4-9, 12`."""
    by_path = defaultdict(list)
    for span in spans:
        ends = dict.fromkeys(map(str, (span.start, span.end)))
        by_path[span.path].append("-".join(ends))
    return _some([code(f"{path}:{_some(ranges)}") for path, ranges in by_path.items()])


def _some(parts: list[str]) -> str:
    rest = len(parts) - _MOST_PLACES
    return ", ".join(parts[:_MOST_PLACES]) + (f" and {rest:,} more" if rest > 0 else "")


def diff_lines(file: FileDiff) -> Iterator[str]:
    yield f"--- {file.path}"
    for hunk in file.hunks:
        yield f"@@ line {hunk.new_start} @@"
        yield from (f"-{line}" for line in hunk.removed)
        yield from (f"+{line}" for line in hunk.added)


def excerpt(
    title: str, diff: list[str], sought: set[str], name: str, program: str = "replay-tui"
) -> Iterator[str]:
    """Quote a diff or, of a long one, the part around the longest of the sought lines."""
    matching = (i for i, line in enumerate(diff) if line[1:].strip() in sought)
    focus = max(matching, key=lambda index: len(diff[index].strip()), default=0)
    start = max(min(focus - _LINES_BEFORE, len(diff) - _MOST_DIFF_LINES), 0)
    shown = diff[start : start + _MOST_DIFF_LINES]
    if len(shown) < len(diff):
        title += f" ({len(shown)} of {len(diff):,} lines; {code(f'{program} show {name}')} has all)"
    yield f"{title}:"
    yield fenced("\n".join(shorten(line, _WIDEST_LINE) for line in shown))
