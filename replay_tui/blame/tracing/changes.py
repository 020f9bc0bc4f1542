"""Finding the recorded changes that may have put lines into a file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from replay_tui.blame.tracing.passages import Passage, passage_of_script, passages_of
from replay_tui.blame.tracing.target import Target
from replay_tui.blame.tracing.written_lines import WrittenLines
from replay_tui.core.base.paths import is_prose
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.store import Store

# A line that more steps than this have written is boilerplate, and no sign of moved code.
_MOST_WRITERS = 6
_ONLY_LOOK = ("read", "search")
_WRITES_A_FILE = re.compile(r"(?i)write_?(?:text|file|lines)?(?:Sync)?\(")


class FileChange(NamedTuple):
    """A step that changed a file, and the path that the file had then."""

    action: Action
    path: str

    @property
    def edits(self) -> list[Edit]:
        return [edit for edit in self.action.edits if edit.path == self.path]


StepFilter = Callable[[Node], bool]
"""Picks the steps that are worth reading. The evidence of the others is skipped."""


def any_step(step: Node) -> bool:
    return True


class FoundElsewhere(NamedTuple):
    passages: list[Passage]
    """Oldest first."""
    writer_counts: dict[str, int]
    """For each key: how many steps have it in their new text, in any file."""


class ChangeFinder:
    """Looks up the steps that changed a file or wrote a text, in any checkout of the repository."""

    def __init__(self, store: Store, actions: ActionReader) -> None:
        self.written = WrittenLines(store, actions)
        self._actions, self._graph = actions, actions.graph
        self._read: dict[str, Action] = {}
        self._naming: dict[str, list[Node]] = {}

    def to(
        self, path: str, former_paths: Iterable[str] = (), is_wanted: StepFilter = any_step
    ) -> list[FileChange]:
        """List the changes to a file, oldest first, back through the steps that renamed it."""
        found: dict[str, FileChange] = {}
        for name in dict.fromkeys((path, *former_paths)):
            changes = self._through_renames(name, is_wanted)
            found = {change.action.node.id: change for change in changes} | found
        return [found[node_id] for node_id in sorted(found, key=self._graph.moment)]

    def passages(self, changes: list[FileChange], target: Target) -> list[Passage]:
        return [
            passage
            for change in changes
            for edit in change.edits
            for passage in passages_of(change.action.node, edit, target)
        ]

    def may_have_changed(self, path: str) -> bool:
        """Tell, without reading evidence, whether any step names a file of this name."""
        return basename(path) in self._paths_by_name

    def elsewhere(self, keys: set[str], target: Target, is_wanted: StepFilter) -> FoundElsewhere:
        """Find the passages in other files, and in scripts, that hold one of these lines."""
        holders = self.written.steps_with(keys)
        ids = {
            step_id for each in holders.values() if len(each) <= _MOST_WRITERS for step_id in each
        }
        counts = {key: len(each) for key, each in holders.items()}
        steps = map(self._graph.__getitem__, sorted(ids, key=self._graph.moment))
        return FoundElsewhere(list(self._passages_by(filter(is_wanted, steps), target)), counts)

    def _passages_by(self, steps: Iterable[Node], target: Target) -> Iterator[Passage]:
        for action in map(self._action, filter(self._is_ours, steps)):
            for edit in action.edits:
                # A plan that quotes code did not put it into the project.
                is_plan = is_prose(edit.path) and not is_prose(target.path)
                if edit.path != target.path and not is_plan:
                    yield from passages_of(action.node, edit, target)
            if is_script_for(action, target.path):
                yield passage_of_script(action.node, target.path, action.detail.command)

    def _through_renames(self, path: str, is_wanted: StepFilter) -> Iterator[FileChange]:
        """Give the changes under a path and, up to the time of each move, under earlier ones."""
        names: list[tuple[str, tuple[int, int] | None]] = [(path, None)]
        for name, until in names:
            for action in self._changes_to(name, is_wanted):
                moment = self._graph.moment(action.node.id)
                if until is None or moment < until:
                    yield FileChange(action, name)
                    moves = (effect.paths for effect in action.effects if effect.verb == "move")
                    sources = {old for old, new in moves if new == name}.difference(dict(names))
                    names += [(source, moment) for source in sorted(sources)]

    def _changes_to(self, path: str, is_wanted: StepFilter) -> Iterator[Action]:
        """Give the steps that changed the file while it had this name, newest first."""
        for step in self._steps_naming(basename(path)):
            if step.is_action and is_wanted(step) and self._is_ours(step):
                action = self._action(step)
                if path in action.changed_paths:
                    yield action

    def _steps_naming(self, name: str) -> list[Node]:
        if name not in self._naming:
            named = Selection(paths=self._paths_by_name.get(name, []), except_kinds=_ONLY_LOOK)
            self._naming[name] = list(self._graph.select(named))
        return self._naming[name]

    def _action(self, step: Node) -> Action:
        if step.id not in self._read:
            action = self._actions.of(step)
            if any(edit.action == "write" for edit in action.edits):
                action = with_files_before(self._actions, action)
            self._read[step.id] = action
        return self._read[step.id]

    def _is_ours(self, step: Node) -> bool:
        return not self._actions.checkouts.is_elsewhere(step.run)

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        """Group the recorded paths by their last part, which is the same in every checkout."""
        paths = defaultdict(list)
        for path in self._graph.files():
            paths[basename(path.replace("\\", "/"))].append(path)
        return paths


def is_script_for(action: Action, path: str) -> bool:
    """Tell whether a step ran a script, typed into the shell, that names a file and writes one."""
    script = action.detail.command
    has_run = bool(action.effects) and not action.node.failed and not action.edits
    return has_run and basename(path) in script and bool(_WRITES_A_FILE.search(script))
