"""Dividing the lines that a commit changed in one file among the steps that changed them.

Lines are compared as bags, regardless of their position. That is far quicker than `blame`,
which aligns each step with the whole file, and so it can be done for every commit.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

from replay_tui.blame.commits.scripts import Scripts
from replay_tui.blame.tracing.changes import ChangeFinder
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, is_distinctive, keys_of, size_of
from replay_tui.blame.tracing.passages import WRITTEN, Passage, passages_of
from replay_tui.blame.tracing.target import Target
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff

# A commit must have this part of a step's change to be linked with it.
_LEAST_PART = 0.6
# Less is enough once another step has linked the run.
_LEAST_PART_IN_A_LINKED_RUN = 0.25
# This much text that no other run wrote links a step, however much more the step wrote.
_ALWAYS_ENOUGH = 400
# A match this small may be chance. It links a step only if that is recent, or if the match is
# a large enough part of the file's diff.
_LITTLE = 80
_RECENT = timedelta(days=3)
_LEAST_PART_OF_THE_FILE = 0.1

LinesByStep = dict[str, tuple[str, int, int]]
"""By a step's id: its run, and how many of the added and of the removed lines are its own."""


@dataclass(frozen=True)
class _LineBag:
    """The keys of the lines that a change adds, and of those that it removes."""

    added: Counter[str]
    removed: Counter[str]

    def __and__(self, other: "_LineBag") -> "_LineBag":
        return _LineBag(self.added & other.added, self.removed & other.removed)

    def __sub__(self, other: "_LineBag") -> "_LineBag":
        return _LineBag(self.added - other.added, self.removed - other.removed)

    def covers(self, other: "_LineBag", least_part: float) -> bool:
        """Tell whether this has `least_part` of what `other` adds or, failing that, removes."""
        (added, removed), (other_added, other_removed) = self.weights, other.weights
        ours, theirs = (added, other_added) if other_added else (removed, other_removed)
        return added + removed >= DISTINCTIVE_SIZE and ours >= least_part * theirs

    @cached_property
    def weights(self) -> tuple[int, int]:
        return _weight(self.added), _weight(self.removed)

    @cached_property
    def significant(self) -> set[str]:
        """Give the keys of the lines that are more than a bracket."""
        return {key for key in chain(self.added, self.removed) if size_of(key) > 1}


@dataclass(frozen=True)
class _StepLines:
    """The lines that one step added to one file, and removed from it."""

    step: Node
    lines: _LineBag
    edits: tuple[Edit, ...] = ()

    def seen_in(self, target: Target) -> "_StepLines":
        """Complete the lines of an edit that recorded only parts of them."""
        if any(e.before is None and e.old and e.new and e.new in target.text for e in self.edits):
            return _step_lines(self.step, self.edits, target)
        return self


class DiffMatcher:
    """Finds the steps behind files' diffs. It reads the changes to each file once."""

    def __init__(self, changes: ChangeFinder, scripts: Scripts) -> None:
        self._changes, self._scripts = changes, scripts
        self._work: dict[tuple[str, str | None], list[_StepLines]] = {}

    def lines_by_step(self, file: FileDiff, committed_at: datetime) -> LinesByStep:
        """Count the lines of one file's diff that each step added and removed."""
        added = [line for hunk in file.hunks for line in hunk.added]
        removed = [line for hunk in file.hunks for line in hunk.removed]
        free = _net(Counter(_keys(added)), Counter(_keys(removed)))
        if not free.significant:
            return {}
        target = Target(file.path, added, [committed_at] * (len(added) + 1))
        earlier = (w.seen_in(target) for w in self._work_on(file) if target.allows(w.step, 0))
        related = [
            work for work in earlier if not work.lines.significant.isdisjoint(free.significant)
        ]
        return _Allocation(free, related, committed_at).lines_by_step()

    def _work_on(self, file: FileDiff) -> list[_StepLines]:
        """List what steps did to a file, newest first."""
        names = file.path, file.old_path if file.is_renamed else None
        if names not in self._work:
            nothing = Target(file.path, [], [])
            work = [
                _step_lines(change.action.node, tuple(change.edits), nothing)
                for change in self._changes.to(file.path, filter(None, names))
            ]
            work += [_StepLines(p.step, _lines_of([p])) for p in self._scripts.writing(file.path)]
            self._work[names] = sorted(work, key=lambda each: each.step.created_at)[::-1]
        return self._work[names]


class _Allocation:
    """Lets each step, newest first, take its lines of a diff if enough of them are still free."""

    def __init__(self, lines: _LineBag, work: list[_StepLines], committed_at: datetime) -> None:
        self._whole = self._free = lines
        self._work, self._committed_at = work, committed_at

    def lines_by_step(self) -> LinesByStep:
        lines_by_step: LinesByStep = {}
        for each in self._work:
            if self._is_enough_to_link(each, common := each.lines & self._free):
                lines_by_step[each.step.id] = self._take(each, common)
        linked = {run for run, _, _ in lines_by_step.values()}
        for each in self._work:
            if each.step.run in linked and each.step.id not in lines_by_step:
                common = each.lines & self._free
                if common.covers(each.lines, _LEAST_PART_IN_A_LINKED_RUN):
                    lines_by_step[each.step.id] = self._take(each, common)
        return lines_by_step

    def _take(self, work: _StepLines, common: _LineBag) -> tuple[str, int, int]:
        self._free -= common
        return work.step.run, common.added.total(), common.removed.total()

    def _is_enough_to_link(self, work: _StepLines, common: _LineBag) -> bool:
        weight = sum(common.weights)
        if weight <= _LITTLE:
            is_recent = self._committed_at - work.step.created_at < _RECENT
            stands_out = weight >= _LEAST_PART_OF_THE_FILE * sum(self._whole.weights)
            return (is_recent or stands_out) and common.covers(work.lines, _LEAST_PART)
        if common.covers(work.lines, _LEAST_PART):
            return True
        # Most of the step is not here, as when it was committed in parts or rewrote a whole file.
        others = (each.lines.significant for each in self._work if each.step.run != work.step.run)
        unique = sum(map(size_of, set(common.added).difference(*others)))
        return unique >= min(max(_LEAST_PART * self._whole.weights[0], _LITTLE), _ALWAYS_ENOUGH)


def _step_lines(step: Node, edits: tuple[Edit, ...], target: Target) -> _StepLines:
    passages = (passage for edit in edits for passage in passages_of(step, edit, target))
    return _StepLines(step, _lines_of(passages), edits)


def _lines_of(passages: Iterable[Passage]) -> _LineBag:
    added, removed = Counter[str](), Counter[str]()
    for each in passages:
        added.update(_keys(t for t, r in zip(each.lines, each.roles, strict=True) if r in WRITTEN))
        removed.update(_keys(each.before[index] for index in each.removed))
    return _LineBag(added, removed)


def _net(added: Counter[str], removed: Counter[str]) -> _LineBag:
    """Leave out the distinctive lines that were only moved or formatted."""
    kept = Counter({key: n for key, n in (added & removed).items() if is_distinctive(key)})
    return _LineBag(added - kept, removed - kept)


def _keys(lines: Iterable[str]) -> Iterator[str]:
    return iter(keys_of("".join(line + "\n" for line in lines))[:-1])


def _weight(keys: Counter[str]) -> int:
    return sum(size_of(key) * count for key, count in keys.items() if key)
