"""The steps behind one file's hunks: those that wrote its new lines, or removed its old ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from replay_tui.blame.alignment import align
from replay_tui.blame.attribution import Attribution
from replay_tui.blame.changes import Change
from replay_tui.blame.lines import BlamedLine, Blamer
from replay_tui.blame.passages import Role
from replay_tui.blame.target import DISTINCTIVE, Target, is_in_time, keys_of, size_of
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff, Hunk


class Ends(NamedTuple):
    """The commit that a diff starts from, and when its two ends were committed."""

    base: str | None
    base_time: datetime | None
    head_time: datetime | None


class HunkSteps:
    """Traces the hunks of a file. `lines` is the blame of its new version."""

    def __init__(
        self, blamer: Blamer, diff: FileDiff, lines: Sequence[BlamedLine], ends: Ends
    ) -> None:
        self._blamer, self._diff, self._lines, self._ends = blamer, diff, lines, ends

    def of(self, hunk: Hunk) -> Counter[str]:
        """Count a hunk's lines by their step. A step that only rearranged them may have none."""
        if self._diff.new_path is None:
            return Counter({step.id: len(hunk.removed) for step in self._deleters()[-1:]})
        if not hunk.added:
            removers = (self._removers.get(number - 1) for number in hunk.old_lines)
            return Counter(step.id for step in removers if step)
        counts: Counter[str] = Counter()
        for line in self._added_by(hunk):
            steps = [s for s in (line.step, line.rearranged_by) if s and self._is_of_this_diff(s)]
            counts.update(dict.fromkeys(steps, 0))
            counts.update(steps[:1])
        return counts

    def _added_by(self, hunk: Hunk) -> Sequence[BlamedLine]:
        return self._lines[hunk.new_start - 1 : hunk.new_lines.stop - 1]

    def _is_of_this_diff(self, step_id: str) -> bool:
        """Rule out a step whose work was in the base, and has only been moved or touched up."""
        step = self._blamer.actions.graph[step_id]
        if step_id in self._writers_of_new_text or not is_in_time(step, self._ends.base_time):
            return True
        return step_id not in self._steps_in_base

    @cached_property
    def _writers_of_new_text(self) -> set[str | None]:
        hunks = self._diff.hunks
        removed = set(keys_of("\n".join(line for hunk in hunks for line in hunk.removed)))
        return {
            line.step
            for hunk in hunks
            for line, key in zip(self._added_by(hunk), keys_of("\n".join(hunk.added)), strict=False)
            if line.match == "exact" and size_of(key) >= DISTINCTIVE and key not in removed
        }

    @cached_property
    def _steps_in_base(self) -> set[str]:
        writers = (claim.passage.step for claim in self._base_blame.writers.values())
        return {step.id for step in (*writers, *self._base_blame.rearrangers.values())}

    @cached_property
    def _removers(self) -> dict[int, Node]:
        """Give the last step that took out each line of the base, by the line's index."""
        target = Target(self._diff.path, self._base_lines, [None] * len(self._base_lines))
        deletions = (hunk for hunk in self._diff.hunks if not hunk.added)
        gone = set(keys_of("\n".join(line for hunk in deletions for line in hunk.removed)))
        found = {}
        for passage in self._blamer.changes.passages(self._changes, target):
            if gone.isdisjoint(keys_of("\n".join(passage.before[i] for i in passage.removed))):
                continue
            aligned = align(passage.removal(), target, DISTINCTIVE)
            for target_row, row in aligned.pairs.items():
                if aligned.passage.row_roles[row] is Role.ADDED:
                    found[target.line_of_row[target_row]] = passage.step
        return {line: step for line, step in found.items() if self._was_written_by_then(line, step)}

    def _was_written_by_then(self, line: int, remover: Node) -> bool:
        if not is_in_time(remover, self._ends.base_time):
            return True
        claim = self._base_blame.writers.get(line)
        return claim is None or claim.passage.step.created_at < remover.created_at

    def _deleters(self) -> list[Node]:
        """Give the step that deleted the file, unless a later one wrote to it again."""
        last = self._changes[-1:]
        return [action.node for action, name in last if name in _deleted_by(action)]

    @cached_property
    def _changes(self) -> list[Change]:
        changes = self._blamer.changes.to(self._diff.path, filter(None, [self._diff.old_path]))
        return [change for change in changes if is_in_time(change[0].node, self._ends.head_time)]

    @cached_property
    def _base_blame(self) -> Attribution:
        path, lines = self._diff.old_path or self._diff.path, self._base_lines
        deadlines = [self._ends.base_time] * len(lines)
        return self._blamer.attribute_to(self._changes, path, lines, deadlines)

    @cached_property
    def _base_lines(self) -> list[str]:
        base, path = self._ends.base, self._diff.old_path
        stored = self._blamer.require_repository().read(base, path) if base and path else None
        return split_lines((stored or b"").decode("utf-8-sig", "surrogateescape"))


def _deleted_by(action: Action) -> Iterator[str]:
    for effect in action.effects:
        if effect.verb == "delete" or (effect.edit and effect.edit.action == "delete"):
            yield from effect.paths
        elif effect.verb == "move":
            yield effect.paths[0]
