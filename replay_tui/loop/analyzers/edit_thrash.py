"""The same lines rewritten again and again, or an edit undone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import chain, filterfalse
from operator import itemgetter

from pydantic import Field

from replay_tui.core.base.paths import RunPaths, is_absolute, without_nested_worktree
from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.edits import Edit, diff_lines, split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import command_may_change_files
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action,
    incidents,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_UNDONE = 0
_TWO_LETTERS = re.compile(r"[^\W_][\W_]*[^\W_]")
"""Letters or digits. A line without two, such as a lone brace, is the same as too many others."""
_Lines = frozenset[str]


class EditThrashParams(WindowParams):
    min_rewrites: int = Field(3, ge=2, description="edits of the same lines in one run")
    undone: bool = Field(True, description="also raise an edit that is undone")


def analyze(view: PrefixView, params: EditThrashParams, now: datetime) -> Iterator[Signal]:
    found = (
        incident
        for incident in incidents(view, Incremental(_ThrashScanner), params.window)
        if (params.undone if incident.size == _UNDONE else incident.size >= params.min_rewrites)
    )
    return signals(
        found, lambda path: f"Before you edit {path} again, find the cause and say your plan."
    )


class _ThrashScanner:
    """Collects a run's edits by file, and examines again each file that got more."""

    def __init__(self) -> None:
        self._times_named: Counter[str] = Counter()
        self._waiting: dict[str, list[int]] = defaultdict(list)
        self._read: set[int] = set()
        self._edits: dict[str, list[tuple[int, Edit]]] = defaultdict(list)
        self._found: dict[str, list[Incident]] = {}

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> Iterator[Incident]:
        changed: dict[str, list[tuple[int, Edit]]] = defaultdict(list)
        for index, path, edit in _edits_made(view, run, self._worth_reading(run, start)):
            changed[path].append((index, edit))
        # Outside the project are plans and scratch files, which are there to be rewritten.
        for path in filterfalse(is_absolute, changed):
            edits = self._edits[path] = sorted(self._edits[path] + changed[path], key=itemgetter(0))
            self._found[path] = list(_in_file(path, [(run[index], edit) for index, edit in edits]))
        return chain.from_iterable(self._found.values())

    def _worth_reading(self, run: Sequence[Node], start: int) -> list[int]:
        """Choose the steps to read now. A tool's edit waits until its file is edited twice."""
        chosen: set[int] = set()
        for index, step in enumerate(run[start:], start):
            by_command = command_may_change_files(step)
            if not (by_command or step.kind == "edit") or not may_change_files(step):
                continue
            if by_command:
                chosen.add(index)
            for path in step.files:
                self._waiting[path].append(index)
                if step.kind == "edit":
                    self._times_named[path] += 1
                if self._times_named[path] > 1:
                    chosen.update(self._waiting.pop(path))
        chosen -= self._read
        self._read |= chosen
        return sorted(chosen)


def _edits_made(
    view: PrefixView, run: Sequence[Node], indexes: list[int]
) -> Iterator[tuple[int, str, Edit]]:
    """Give each edit that these steps made, after its step's index and its path in the project.

    Most come from an edit tool, and those are loaded in bulk.
    """
    folder = fact_on(run[0], "folder")
    in_project = cache(RunPaths(folder, folder, without_nested_worktree).place)
    by_tool = []
    for index in indexes:
        step = run[index]
        if step.command:
            yield from ((index, edit.path, edit) for edit in action(view, step, run).edits)
        elif not step.failed:
            by_tool.append(index)
    for index, edits in zip(by_tool, view.edits([run[i] for i in by_tool]), strict=True):
        for edit in edits:
            if not edit.moved_to:
                yield index, in_project(edit.path), edit


def _in_file(path: str, edits: list[tuple[Node, Edit]]) -> Iterator[Incident]:
    """Find the edits of one file that were undone, and the lines that were written repeatedly."""
    writers_of: dict[str, tuple[Node, ...]] = {}
    made: dict[tuple[_Lines, _Lines], tuple[Node, Edit]] = {}
    longest: dict[str, tuple[Node, ...]] = {}
    whole = ""
    for step, edit in edits:
        removed, added = _changed(edit.old if edit.action == "replace" else whole, edit.new)
        whole = edit.applied_to(whole) or ""
        if (added or removed) and (opposite := made.pop((added, removed), None)):
            first, first_edit = opposite
            if first != step and _may_overlap(_context(first_edit, added), _context(edit, removed)):
                yield Incident(path, f"An edit of {path} was undone", (first, step), size=_UNDONE)
        made[removed, added] = step, edit
        writers: tuple[Node, ...] = ()
        for line in sorted(removed):
            if len(writers_of.get(line, ())) > len(writers):
                writers = writers_of[line]
        if not writers or writers[-1] is not step:
            writers += (step,)
        for line in added:
            if _TWO_LETTERS.search(line):
                writers_of[line] = writers
        if len(writers) > len(longest.get(writers[0].id, ())):
            longest[writers[0].id] = writers
    for writers in longest.values():
        if len(writers) > 1:
            what = f"The same lines of {path} were written {len(writers)} times"
            yield Incident(path, what, writers, "medium", len(writers))


def _context(edit: Edit, removed: _Lines) -> _Lines:
    """Give the lines that an edit quotes only to find its place."""
    return _stripped(split_lines(edit.old)) - removed


def _may_overlap(context: _Lines, other: _Lines) -> bool:
    return not context or not other or not context.isdisjoint(other)


def _changed(old: str, new: str) -> tuple[_Lines, _Lines]:
    """Give the lines removed and the lines added, without those that only moved."""
    old_lines, new_lines = split_lines(old), split_lines(new)
    before, after = _stripped(old_lines), _stripped(new_lines)
    # A diff is slow, and tells more only where a line is repeated.
    if len(before) == len(old_lines) and len(after) == len(new_lines):
        return before - after, after - before
    lines = diff_lines(old_lines, new_lines)
    removed, added = (_stripped(d.text for d in lines if d.sign == sign) for sign in "-+")
    return removed - added, added - removed


def _stripped(lines: Iterable[str]) -> _Lines:
    return frozenset(filter(None, map(str.strip, lines)))


ANALYZER = Analyzer(
    name="edit_thrash",
    about="The same lines rewritten again and again, or an edit undone.",
    params=EditThrashParams,
    analyze=analyze,
    reads="evidence",
)
