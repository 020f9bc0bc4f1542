"""The steps behind a diff's hunks: those that wrote its new lines, or removed its old ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from replay_tui.blame.lines import BlamedLine, Blamer
from replay_tui.blame.tracing.alignment import align
from replay_tui.blame.tracing.changes import FileChange
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, is_distinctive, keys_of, size_of
from replay_tui.blame.tracing.passages import Passage, Role
from replay_tui.blame.tracing.target import Target, ran_before
from replay_tui.core.base.text import split_lines
from replay_tui.core.base.times import DAY
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.diffs import FileDiff, Hunk
from replay_tui.core.repository.ranges import DiffRange

_RECENT = 7 * DAY
# A line that more steps than this have written is boilerplate.
_MOST_WRITERS = 3


class DiffScope:
    """Tells the steps that made a diff from earlier steps, whose lines it only moves or copies.

    Time alone cannot, since a branch's steps are often older than the commit that it is based on.
    """

    def __init__(self, blamer: Blamer, span: DiffRange, files: list[FileDiff]) -> None:
        self._actions, self._repository = blamer.actions, blamer.require_repository()
        self._base, self._written = span.base, blamer.changes.written
        self._base_time, self._head_time = (
            self._repository.committed_at(end) if end else None for end in (span.base, span.head)
        )
        hunks = [hunk for file in files for hunk in file.hunks]
        added = _counted(line for hunk in hunks for line in hunk.added)
        self._gained = added - _counted(line for hunk in hunks for line in hunk.removed)
        self.base_lines = cache(self._base_lines)
        self.was_made_by = cache(self._was_made_by)

    def may_involve(self, step: Node) -> bool:
        """Tell without its evidence whether a step is worth reading: a file may have thousands."""
        if not ran_before(step, self._head_time):
            return False
        is_old = self._base_time is not None and step.created_at < self._base_time - _RECENT
        return not is_old or step.run in self._runs_with_gained_lines

    @cached_property
    def _runs_with_gained_lines(self) -> set[str]:
        holders = self._written.steps_with(set(filter(is_distinctive, self._gained))).values()
        graph = self._actions.graph
        return {
            graph[step].run for steps in holders if len(steps) <= _MOST_WRITERS for step in steps
        }

    def _base_lines(self, path: str | None) -> list[str]:
        stored = self._repository.read(self._base, path) if self._base and path else None
        return split_lines((stored or b"").decode("utf-8-sig", "surrogateescape"))

    def _was_made_by(self, step_id: str) -> bool:
        """Tell whether a step is part of the diff.

        It is if it ran after the base commit, or if the diff adds at least half of what it wrote.
        """
        step = self._actions.graph[step_id]
        if not ran_before(step, self._base_time):
            return True
        edits = self._actions.of(step).edits
        written = _counted(edit.new for edit in edits) - _counted(map(_replaced, edits))
        size = sum(map(size_of, written))
        if 2 * sum(size_of(key) for key in written if key in self._gained) < size:
            return False
        # If the base already has all of them in the step's files, the diff only copies them.
        base = (line for edit in edits for line in self.base_lines(edit.path))
        return sum(map(is_distinctive, written)) < 2 or bool(written.keys() - _counted(base))


class HunkSteps:
    """Traces the hunks of one file. `lines` is the blame of its new version."""

    def __init__(
        self, blamer: Blamer, scope: DiffScope, file: FileDiff, lines: Sequence[BlamedLine]
    ) -> None:
        self._changes, self._scope, self._file, self._lines = blamer.changes, scope, file, lines

    def of(self, hunk: Hunk) -> Counter[str]:
        """Count a hunk's lines by their step. A step that only rearranged some counts 0."""
        if self._file.new_path is None:
            return Counter({step.id: len(hunk.removed) for step in self._deleter()})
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
        return step_id in self._writers_of_new_lines or self._scope.was_made_by(step_id)

    @cached_property
    def _writers_of_new_lines(self) -> set[str | None]:
        """Give the steps that wrote, in this file, a distinctive line which the base lacks."""
        added = (line for hunk in self._file.hunks for line in self._added_by(hunk))
        known = _counted(self._scope.base_lines(self._file.old_path))
        return {
            line.step
            for line in added
            if line.match in ("exact", "reformatted")
            and any(is_distinctive(key) and key not in known for key in keys_of(line.text))
        }

    @cached_property
    def _removers(self) -> dict[int, Node]:
        """Map each index of a line of the base to the step that removed it, if none put it back."""
        lines = self._scope.base_lines(self._file.old_path)
        target = Target(self._file.path, lines, [None] * len(lines))
        found: dict[int, Node] = {}
        for passage in self._changes.passages(self._changes_to_deleted_lines(), target):
            for line in _added_lines(passage, target) if found else ():
                found.pop(line, None)
            found |= dict.fromkeys(_added_lines(passage.removal(), target), passage.step)
        return {line: step for line, step in found.items() if self._is_of_this_diff(step.id)}

    def _changes_to_deleted_lines(self) -> list[FileChange]:
        """Choose the changes that quote a deleted line: a distinctive one, if its hunk has any."""
        gone: set[str] = set()
        for keys in (_counted(hunk.removed) for hunk in self._file.hunks if not hunk.added):
            gone.update(list(filter(is_distinctive, keys)) or keys)
        return [
            change
            for change in self._file_changes()
            if any(
                not gone.isdisjoint(keys_of(f"{_replaced(e)}\n{e.new}"))
                for e in change.action.edits
            )
        ]

    def _deleter(self) -> list[Node]:
        """Give the step that deleted the file, unless a later one wrote to it again."""
        last = self._file_changes()[-1:]
        return [action.node for action, name in last if name in _deleted_by(action)]

    def _file_changes(self) -> list[FileChange]:
        former_paths = filter(None, [self._file.old_path])
        return self._changes.to(self._file.path, former_paths, self._scope.may_involve)


def _counted(texts: Iterable[str]) -> Counter[str]:
    """Count the lines of some texts by their keys, without the blank ones."""
    return Counter(filter(None, keys_of("\n".join(texts))))


def _replaced(edit: Edit) -> str:
    return edit.old if edit.action == "replace" else edit.before or ""


def _added_lines(passage: Passage, target: Target) -> list[int]:
    """Give the indexes of the target's lines that a passage has in the role of added ones."""
    pairs = align(passage, target, DISTINCTIVE_SIZE).pairs.items()
    return [target.line_of_row[at] for at, row in pairs if passage.row_roles[row] is Role.ADDED]


def _deleted_by(action: Action) -> Iterator[str]:
    for effect in action.effects:
        if effect.deletes:
            yield from effect.paths
        elif effect.verb == "move":
            yield effect.paths[0]
