"""Edits that go in a circle: lines are rewritten, and come back to what they were."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import chain, filterfalse, groupby
from operator import itemgetter

from pydantic import Field

from replay_tui.core.base.paths import RunPaths, is_absolute, without_nested_worktree
from replay_tui.core.base.text import one_line, split_lines
from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.edits import Edit, diff_lines
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import command_may_change_files
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action_in_run,
    incidents,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_UNDONE = "undone edits"
"""One undone edit says nothing about its file, so all share this key."""
_TWO_LETTERS = re.compile(r"[^\W_][\W_]*[^\W_]")
"""Finds two letters or digits. A line with fewer, such as a lone brace, is too common to track."""
_Lines = frozenset[str]


class EditThrashParams(WindowParams):
    min_rewrites: int = Field(3, ge=2, description="edits of the same lines, in a circle")
    undone: bool = Field(True, description="also raise one edit that is undone")


def analyze(view: PrefixView, params: EditThrashParams, now: datetime) -> Iterator[Signal]:
    found = (
        incident
        for incident in incidents(view, Incremental(_ThrashScanner), params.window)
        if incident.size >= params.min_rewrites or (params.undone and incident.size == 2)
    )
    return signals(found, _advice)


def _advice(key: str) -> str:
    if key == _UNDONE:
        return "Before a change, look at what uses the code, so that you need not undo it."
    return f"Before you edit {key} again, find the cause and say your plan."


class _ThrashScanner:
    """Collects a run's edits by file, and examines again each file that got more."""

    def __init__(self) -> None:
        self._times_named: Counter[str] = Counter()
        self._waiting: dict[str, list[int]] = defaultdict(list)
        self._prompts: list[int] = []
        self._read: set[int] = set()
        self._edits: dict[str, list[tuple[int, Edit]]] = defaultdict(list)
        self._found: dict[str, list[Incident]] = {}

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> Iterator[Incident]:
        self._prompts += (i for i in range(start, len(run)) if run[i].kind == "prompt")
        changed: dict[str, list[tuple[int, Edit]]] = defaultdict(list)
        for index, path, edit in _edits_made(view, run, self._worth_reading(run, start)):
            changed[path].append((index, edit))
        # Outside the project are plans and scratch files, which are there to be rewritten.
        for path in filterfalse(is_absolute, changed):
            edits = self._edits[path] = sorted(self._edits[path] + changed[path], key=itemgetter(0))
            # After a prompt, going back is what a person asked for.
            turns = groupby(edits, lambda each: bisect(self._prompts, each[0]))
            self._found[path] = [
                incident
                for _, turn in turns
                for incident in _in_file(path, [(run[index], edit) for index, edit in turn])
            ]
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
            yield from ((index, edit.path, edit) for edit in action_in_run(view, step, run).edits)
        elif not step.failed:
            by_tool.append(index)
    for index, edits in zip(by_tool, view.edits([run[i] for i in by_tool]), strict=True):
        for edit in edits:
            if not edit.moved_to:
                yield index, in_project(edit.path), edit


def _in_file(path: str, edits: list[tuple[Node, Edit]]) -> Iterator[Incident]:
    """Find where a file's edits came back to lines that they had replaced."""
    writers_of: dict[str, tuple[Node, ...]] = {}
    replaced_by: dict[_Lines, tuple[Node, Edit]] = {}
    circles: dict[str, Incident] = {}
    whole = ""
    for step, edit in edits:
        removed, added = _changed(edit.old if edit.action == "replace" else whole, edit.new)
        whole = edit.applied_to(whole) or ""
        writers = max((writers_of.get(line, ()) for line in sorted(removed)), key=len, default=())
        if not writers or writers[-1] is not step:
            writers += (step,)
        writers_of |= dict.fromkeys(filter(_TWO_LETTERS.search, added), writers)
        # Lines that are only put in and taken out again are a probe, such as a print.
        if not added or not removed:
            continue
        if added in replaced_by:
            first, first_edit = replaced_by[added]
            is_one_place = _may_overlap(_context(first_edit, added), _context(edit, removed))
            if first in writers[:-1] and is_one_place:
                circles[writers[0].id] = _incident(path, writers, removed, added)
        replaced_by[removed] = step, edit
    return iter(circles.values())


def _incident(path: str, steps: tuple[Node, ...], removed: _Lines, added: _Lines) -> Incident:
    examples = f"From: {one_line(min(removed))}", f"Back to: {one_line(min(added))}"
    if len(steps) == 2:
        return Incident(_UNDONE, f"An edit of {path} was undone", steps, "low", 2, examples)
    what = f"The same lines of {path} went in a circle, over {len(steps)} edits"
    return Incident(path, what, steps, "medium", len(steps), examples)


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
    about="Lines that are rewritten, and come back to what they were.",
    version=2,
    params=EditThrashParams,
    analyze=analyze,
    reads="evidence",
)
