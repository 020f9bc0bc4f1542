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
        by_path[span.path].append(span)
    files = [_in_file(path, own) for path, own in by_path.items()]
    rest = len(files) - _MOST_PLACES
    return ", ".join(files[:_MOST_PLACES]) + (f" and in {rest:,} more" if rest > 0 else "")


def _in_file(path: str, spans: list[Span]) -> str:
    if len(spans) > _MOST_PLACES:
        return f"{len(spans):,} places within {code(f'{path}:{spans[0].start}-{spans[-1].end}')}"
    return code(f"{path}:{', '.join(span.numbers for span in spans)}")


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
    if start:
        file = next((line for line in diff[start - 1 :: -1] if line.startswith("--- ")), "")
        shown = [file, "…", *shown]
    yield f"{title}:"
    yield fenced("\n".join(shorten(line, _WIDEST_LINE) for line in shown))
