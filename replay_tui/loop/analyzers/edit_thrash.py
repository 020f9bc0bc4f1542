"""The same lines rewritten again and again, or an edit undone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import Field

from replay_tui.core.base.paths import is_absolute
from replay_tui.core.model.edits import Edit, diff_lines, split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action,
    incidents,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
from replay_tui.loop.view import PrefixView

_UNDONE = 0
_Lines = frozenset[str]


class EditThrashParams(WindowParams):
    min_rewrites: int = Field(3, ge=2, description="edits of the same lines in one run")
    undone: bool = Field(True, description="also raise an edit that is undone")


def analyze(view: PrefixView, params: EditThrashParams, now: datetime) -> Iterator[Signal]:
    found = (
        incident
        for incident in incidents(view, _thrash, params.window)
        if (params.undone if incident.size == _UNDONE else incident.size >= params.min_rewrites)
    )
    return signals(
        found, lambda path: f"Before you edit {path} again, find the cause and say your plan."
    )


def _thrash(view: PrefixView, run: Sequence[Node]) -> Iterator[Incident]:
    times_named = Counter(path for step in run if step.kind == "edit" for path in step.files)
    by_path: dict[str, list[tuple[Node, Edit]]] = defaultdict(list)
    for step in filter(may_change_files, run):
        if step.command or any(times_named[path] > 1 for path in step.files):
            for edit in action(view, step, run).edits:
                by_path[edit.path].append((step, edit))
    for path, edits in by_path.items():
        # Outside the project are plans and scratch files, which are there to be rewritten.
        yield from () if is_absolute(path) else _in_file(path, edits)


def _in_file(path: str, edits: list[tuple[Node, Edit]]) -> Iterator[Incident]:
    writers_of: dict[str, tuple[Node, ...]] = {}
    made: dict[tuple[_Lines, _Lines], tuple[Node, _Lines]] = {}
    longest: dict[Node, tuple[Node, ...]] = {}
    whole = ""
    for step, edit in edits:
        removed, added = _changed(edit.old if edit.action == "replace" else whole, edit.new)
        whole = edit.applied_to(whole) or ""
        around = frozenset(line.strip() for line in split_lines(edit.old)) - removed - {""}
        first, around_then = made.pop((added, removed), (step, around))
        is_same_place = bool(around & around_then) or not (around and around_then)
        if first != step and is_same_place and (added or removed):
            yield Incident(path, f"An edit of {path} was undone", (first, step), size=_UNDONE)
        made[removed, added] = step, around
        earlier = max((writers_of.get(line, ()) for line in sorted(removed)), key=len, default=())
        writers = tuple(dict.fromkeys((*earlier, step)))
        writers_of |= {line: writers for line in added if sum(map(str.isalnum, line)) > 1}
        longest[writers[0]] = max(longest.get(writers[0], ()), writers, key=len)
    for writers in longest.values():
        if len(writers) > 1:
            what = f"The same lines of {path} were written {len(writers)} times"
            yield Incident(path, what, writers, "medium", len(writers))


def _changed(old: str, new: str) -> tuple[_Lines, _Lines]:
    lines = diff_lines(split_lines(old), split_lines(new))
    removed, added = (
        frozenset(d.text.strip() for d in lines if d.sign == sign) - {""} for sign in "-+"
    )
    return removed - added, added - removed


ANALYZER = Analyzer(
    name="edit_thrash",
    about="The same lines rewritten again and again, or an edit undone.",
    params=EditThrashParams,
    analyze=analyze,
    reads="evidence",
)
