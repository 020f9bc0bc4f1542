"""Sharing out the lines that a commit changed in one file among the steps that changed them.

Lines are compared as bags, with no regard to their place. That is far quicker than `blame`,
which aligns each step with the whole file, and so it can be done for every commit.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

from replay_tui.blame.commits.scripts import Scripts
from replay_tui.blame.tracing.changes import Changes
from replay_tui.blame.tracing.passages import WRITTEN, Passage, passages_of
from replay_tui.blame.tracing.target import DISTINCTIVE, Target, keys_of, size_of
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff

# The part of a step's change that a commit must hold, and that in a run which is linked already.
_LEAST_PART, _LEAST_PART_IN_A_LINKED_RUN = 0.6, 0.25
# So much text that no other run wrote is no chance, however much more the step wrote.
_PLENTY = 400
# A line or two are easily written again. They link an old step only if the change is small too.
_LITTLE, _RECENT, _LEAST_PART_OF_THE_FILE = 80, timedelta(days=3), 0.1

Shares = dict[str, tuple[str, int, int]]
"""By a step's id: its run, and how many of the added and of the removed lines are its own."""


@dataclass(frozen=True)
class _Lines:
    """The keys of the lines that a change adds, and of those that it removes."""

    added: Counter[str]
    removed: Counter[str]

    def __and__(self, other: "_Lines") -> "_Lines":
        return _Lines(self.added & other.added, self.removed & other.removed)

    def __sub__(self, other: "_Lines") -> "_Lines":
        return _Lines(self.added - other.added, self.removed - other.removed)

    def covers(self, other: "_Lines", least_part: float) -> bool:
        """Compare the lines that both add or, if the other adds none, those that both remove."""
        side = 0 if other.weights[0] else 1
        is_telling = sum(self.weights) >= DISTINCTIVE
        return is_telling and self.weights[side] >= least_part * other.weights[side]

    @cached_property
    def weights(self) -> tuple[int, int]:
        return _weight(self.added), _weight(self.removed)

    @cached_property
    def telling(self) -> set[str]:
        return {key for key in chain(self.added, self.removed) if size_of(key) > 1}


@dataclass(frozen=True)
class _Work:
    """What one step did to one file."""

    step: Node
    lines: _Lines
    edits: tuple[Edit, ...] = ()

    def seen_in(self, target: Target) -> "_Work":
        """Complete the lines of an edit that recorded only parts of them."""
        if any(e.before is None and e.old and e.new and e.new in target.text for e in self.edits):
            return _work_of(self.step, self.edits, target)
        return self


class LineSharer:
    """Finds the steps behind files' diffs. It reads the changes to each file once."""

    def __init__(self, changes: Changes, scripts: Scripts) -> None:
        self._changes, self._scripts = changes, scripts
        self._work: dict[tuple[str, str | None], list[_Work]] = {}

    def shares(self, file: FileDiff, committed_at: datetime) -> Shares:
        added = [line for hunk in file.hunks for line in hunk.added]
        removed = [line for hunk in file.hunks for line in hunk.removed]
        free = _net(Counter(_keys(added)), Counter(_keys(removed)))
        if not free.telling:
            return {}
        target = Target(file.path, added, [committed_at] * (len(added) + 1))
        earlier = (w.seen_in(target) for w in self._work_on(file) if target.allows(w.step, 0))
        related = [work for work in earlier if not work.lines.telling.isdisjoint(free.telling)]
        return _Sharing(free, related, committed_at).shares()

    def _work_on(self, file: FileDiff) -> list[_Work]:
        """List what steps did to a file, newest first."""
        names = file.path, file.old_path if file.is_renamed else None
        if names not in self._work:
            nothing = Target(file.path, [], [])
            work = [
                _work_of(action.node, tuple(e for e in action.edits if e.path == name), nothing)
                for action, name in self._changes.to(file.path, filter(None, names))
            ]
            work += [_Work(p.step, _lines_of([p])) for p in self._scripts.writing(file.path)]
            self._work[names] = sorted(work, key=lambda each: each.step.created_at)[::-1]
        return self._work[names]


class _Sharing:
    """Lets each step, newest first, take its lines of a diff if enough of them are still free."""

    def __init__(self, lines: _Lines, work: list[_Work], committed_at: datetime) -> None:
        self._whole = self._free = lines
        self._work, self._committed_at = work, committed_at

    def shares(self) -> Shares:
        shares: Shares = {}
        for each in self._work:
            if self._links_its_run(each, common := each.lines & self._free):
                shares[each.step.id] = self._take(each, common)
        linked = {run for run, _, _ in shares.values()}
        for each in self._work:
            if each.step.run in linked and each.step.id not in shares:
                common = each.lines & self._free
                if common.covers(each.lines, _LEAST_PART_IN_A_LINKED_RUN):
                    shares[each.step.id] = self._take(each, common)
        return shares

    def _take(self, work: _Work, common: _Lines) -> tuple[str, int, int]:
        self._free -= common
        return work.step.run, common.added.total(), common.removed.total()

    def _links_its_run(self, work: _Work, common: _Lines) -> bool:
        weight = sum(common.weights)
        if weight <= _LITTLE:
            is_recent = self._committed_at - work.step.created_at < _RECENT
            stands_out = weight >= _LEAST_PART_OF_THE_FILE * sum(self._whole.weights)
            return (is_recent or stands_out) and common.covers(work.lines, _LEAST_PART)
        if common.covers(work.lines, _LEAST_PART):
            return True
        # Most of the step is not here, as when it was committed in parts or rewrote a whole file.
        others = (each.lines.telling for each in self._work if each.step.run != work.step.run)
        unique = sum(map(size_of, set(common.added).difference(*others)))
        return unique >= min(max(_LEAST_PART * self._whole.weights[0], _LITTLE), _PLENTY)


def _work_of(step: Node, edits: tuple[Edit, ...], target: Target) -> _Work:
    passages = (passage for edit in edits for passage in passages_of(step, edit, target))
    return _Work(step, _lines_of(passages), edits)


def _lines_of(passages: Iterable[Passage]) -> _Lines:
    added, removed = Counter[str](), Counter[str]()
    for each in passages:
        added.update(_keys(t for t, r in zip(each.lines, each.roles, strict=True) if r in WRITTEN))
        removed.update(_keys(each.before[index] for index in each.removed))
    return _Lines(added, removed)


def _net(added: Counter[str], removed: Counter[str]) -> _Lines:
    """Leave out the distinctive lines that were only moved or formatted."""
    kept = Counter({key: n for key, n in (added & removed).items() if size_of(key) >= DISTINCTIVE})
    return _Lines(added - kept, removed - kept)


def _keys(lines: Iterable[str]) -> Iterator[str]:
    return iter(keys_of("".join(line + "\n" for line in lines))[:-1])


def _weight(keys: Counter[str]) -> int:
    return sum(size_of(key) * count for key, count in keys.items() if key)
