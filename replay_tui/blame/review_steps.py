"""The steps behind one file's hunks: those that wrote its new lines, or removed its old ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from replay_tui.blame.alignment import align
from replay_tui.blame.changes import Change
from replay_tui.blame.lines import BlamedLine, Blamer
from replay_tui.blame.passages import Passage, Role
from replay_tui.blame.target import DISTINCTIVE, Target, is_in_time, keys_of, size_of
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.model.edits import Edit, split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff, Hunk


class Ends(NamedTuple):
    """The commit that a diff starts from, and when its two ends were committed."""

    base: str | None
    base_time: datetime | None
    head_time: datetime | None


class NewText:
    """The lines that a diff adds more often than it removes them, whatever their layout."""

    def __init__(self, diffs: list[FileDiff]) -> None:
        hunks = [hunk for diff in diffs for hunk in diff.hunks]
        added = _counted(line for hunk in hunks for line in hunk.added)
        self._keys = added - _counted(line for hunk in hunks for line in hunk.removed)
        self._answers: dict[str, bool] = {}

    def holds_work_of(self, step: Node, actions: ActionReader) -> bool:
        """Tell whether at least half of what a step added is among these lines."""
        if step.id not in self._answers:
            edits = actions.of(step).edits
            written = _counted(edit.new for edit in edits) - _counted(map(_replaced, edits))
            held = sum(size_of(key) for key in written if key in self._keys)
            self._answers[step.id] = 2 * held >= sum(map(size_of, written))
        return self._answers[step.id]


class HunkSteps:
    """Traces the hunks of a file. `lines` is the blame of its new version."""

    def __init__(
        self,
        blamer: Blamer,
        diff: FileDiff,
        lines: Sequence[BlamedLine],
        ends: Ends,
        new_text: NewText,
    ) -> None:
        self._blamer, self._diff, self._lines, self._ends = blamer, diff, lines, ends
        self._new_text = new_text

    def of(self, hunk: Hunk) -> Counter[str]:
        """Count a hunk's lines by their step. A step that only rearranged them may have none."""
        if self._diff.new_path is None:
            return Counter({step.id: len(hunk.removed) for step in self._deleters()[-1:]})
        if not hunk.added:
            removers = (self._removers.get(number - 1) for number in hunk.old_lines)
            return Counter(step.id for step in removers if step)
        counts: Counter[str] = Counter()
        for line in self._added_by(hunk):
            steps = list(
                filter(self._is_of_this_diff, filter(None, (line.step, line.rearranged_by)))
            )
            counts.update(dict.fromkeys(steps, 0))
            counts.update(steps[:1])
        return counts

    def _added_by(self, hunk: Hunk) -> Sequence[BlamedLine]:
        return self._lines[hunk.new_start - 1 : hunk.new_lines.stop - 1]

    def _is_of_this_diff(self, step_id: str) -> bool:
        """Rule out an earlier step whose lines were only moved, copied or touched up.

        Time alone cannot tell, since a branch's steps are often older than the commit it is on.
        """
        step = self._blamer.actions.graph[step_id]
        return (
            not is_in_time(step, self._ends.base_time)
            or step_id in self._writers_of_new_lines
            or self._new_text.holds_work_of(step, self._blamer.actions)
        )

    @cached_property
    def _writers_of_new_lines(self) -> set[str | None]:
        """Give the steps that wrote, in this file, a distinctive line which the base lacks."""
        added = (line for hunk in self._diff.hunks for line in self._added_by(hunk))
        known = _counted(self._base_lines)
        return {
            line.step
            for line in added
            if line.match in ("exact", "reformatted")
            and any(size_of(key) >= DISTINCTIVE and key not in known for key in keys_of(line.text))
        }

    @cached_property
    def _removers(self) -> dict[int, Node]:
        """Give the step that took out each line of the base for good, by the line's index."""
        target = Target(self._diff.path, self._base_lines, [None] * len(self._base_lines))
        gone = _counted(
            line for hunk in self._diff.hunks if not hunk.added for line in hunk.removed
        )
        found: dict[int, Node] = {}
        for passage in self._blamer.changes.passages(self._changes, target):
            if found and not gone.keys().isdisjoint(passage.keys):
                for line in _added_lines(passage, target):
                    found.pop(line, None)
            if not gone.keys().isdisjoint(_counted(passage.before[i] for i in passage.removed)):
                found |= dict.fromkeys(_added_lines(passage.removal(), target), passage.step)
        return {line: step for line, step in found.items() if self._is_of_this_diff(step.id)}

    def _deleters(self) -> list[Node]:
        """Give the step that deleted the file, unless a later one wrote to it again."""
        last = self._changes[-1:]
        return [action.node for action, name in last if name in _deleted_by(action)]

    @cached_property
    def _changes(self) -> list[Change]:
        changes = self._blamer.changes.to(self._diff.path, filter(None, [self._diff.old_path]))
        return [change for change in changes if is_in_time(change[0].node, self._ends.head_time)]

    @cached_property
    def _base_lines(self) -> list[str]:
        base, path = self._ends.base, self._diff.old_path
        stored = self._blamer.require_repository().read(base, path) if base and path else None
        return split_lines((stored or b"").decode("utf-8-sig", "surrogateescape"))


def _counted(texts: Iterable[str]) -> Counter[str]:
    """Count the lines of some texts by their keys, without the blank ones."""
    return Counter(filter(None, keys_of("\n".join(texts))))


def _replaced(edit: Edit) -> str:
    return edit.old if edit.action == "replace" else edit.before or ""


def _added_lines(passage: Passage, target: Target) -> list[int]:
    """Give the indexes of the target's lines that a passage has in the role of added ones."""
    pairs = align(passage, target, DISTINCTIVE).pairs.items()
    return [target.line_of_row[at] for at, row in pairs if passage.row_roles[row] is Role.ADDED]


def _deleted_by(action: Action) -> Iterator[str]:
    for effect in action.effects:
        if effect.verb == "delete" or (effect.edit and effect.edit.action == "delete"):
            yield from effect.paths
        elif effect.verb == "move":
            yield effect.paths[0]
