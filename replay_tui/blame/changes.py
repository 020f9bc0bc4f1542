"""Finding the recorded changes that may have put lines into a file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename

from replay_tui.blame.passages import Passage, passage_of_script, passages_of
from replay_tui.blame.target import Target, keys_of
from replay_tui.core.base.paths import is_prose
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.recorded_edits import load_edits

# A line that more steps than this have written is boilerplate, and no sign of moved code.
_MOST_WRITERS = 6
_ONLY_LOOK = ("read", "search")
_NOT_FAILED = ("ok", "unknown")
_HOLDS_A_SCRIPT = re.compile(r"<<|\s-[ce]\s")
_WRITES_A_FILE = re.compile(r"(?i)write_?(?:text|file|lines)?(?:Sync)?\(")

Change = tuple[Action, str]
"""A step that changed a file, and the name that the file had then."""


class Changes:
    """Looks up the steps that changed a file or wrote a text, in any checkout of the repository."""

    def __init__(self, actions: ActionReader) -> None:
        self._actions, self._graph = actions, actions.graph
        self._read: dict[str, Action] = {}

    def to(self, path: str, former_paths: Iterable[str] = ()) -> list[Change]:
        """List the changes to a file, oldest first, back through the steps that renamed it."""
        found: dict[str, Change] = {}
        for name in dict.fromkeys((path, *former_paths)):
            found = {action.node.id: (action, then) for action, then in self._back(name)} | found
        return [found[node_id] for node_id in sorted(found, key=self._graph.moment)]

    def passages(self, changes: list[Change], target: Target) -> list[Passage]:
        """List what these changes wrote, and what scripts may have written, oldest first."""
        passages = [
            passage
            for action, name in changes
            for edit in action.edits
            if edit.path == name
            for passage in passages_of(action.node, edit, target)
        ]
        passages += self._scripts(target.path)
        return sorted(passages, key=lambda passage: self._graph.moment(passage.step.id))

    def passages_elsewhere(self, keys: set[str], target: Target) -> Iterator[Passage]:
        """Give the passages in other files that hold one of these lines, oldest first."""
        writers: dict[str, list[Node]] = defaultdict(list)
        for step, written in self._written_keys:
            for key in keys.intersection(written):
                writers[key].append(step)
        rare = {key for key, steps in writers.items() if len(steps) <= _MOST_WRITERS}
        ids = {step.id for key in rare for step in writers[key]}
        for step in map(self._graph.__getitem__, sorted(ids, key=self._graph.moment)):
            for edit in self._action(step).edits if self._is_ours(step) else ():
                # A plan that quotes code did not put it into the project.
                is_plan = is_prose(edit.path) and not is_prose(target.path)
                if edit.path != target.path and not is_plan:
                    yield from passages_of(step, edit, target)

    def _back(self, path: str) -> Iterator[Change]:
        """Give the changes under a name, and under each earlier name up to the move from it."""
        names: list[tuple[str, tuple[int, int] | None]] = [(path, None)]
        for name, until in names:
            for action in self._changes_to(name):
                moment = self._graph.moment(action.node.id)
                if until is None or moment < until:
                    yield action, name
                    moves = (effect.paths for effect in action.effects if effect.verb == "move")
                    known = {known for known, _ in names}
                    names += [
                        (old, moment) for old, new in moves if new == name and old not in known
                    ]

    def _changes_to(self, path: str) -> Iterator[Action]:
        """Give the steps that changed the file while it had this name, newest first."""
        named = Selection(paths=self._paths_by_name[basename(path)], except_kinds=_ONLY_LOOK)
        for step in self._graph.select(named):
            if step.is_action and self._is_ours(step):
                action = self._action(step)
                if path in action.changed_paths:
                    yield action

    def _scripts(self, path: str) -> Iterator[Passage]:
        """Give the scripts, typed into a shell, that name the file and write to some file."""
        name = basename(path)
        bodies = self._actions.evidence.candidates_for(name)
        naming = Selection(kinds=["command"], words={name: bodies.references() if bodies else ()})
        for step in self._graph.select(naming):
            if not _HOLDS_A_SCRIPT.search(step.command) or step.failed or not self._is_ours(step):
                continue
            action = self._action(step)
            script = action.detail.command
            is_read_already = any(edit.path == path for edit in action.edits)
            if (
                name in script
                and action.effects
                and not is_read_already
                and _WRITES_A_FILE.search(script)
            ):
                yield passage_of_script(step, path, script)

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

    @cached_property
    def _written_keys(self) -> list[tuple[Node, list[str]]]:
        """Read the new text of every edit. It is the one part that grows with the history."""
        steps = list(self._graph.select(Selection(kinds=["edit"], statuses=_NOT_FAILED)))[::-1]
        edits: list[list[Edit] | None] = load_edits(self._actions.evidence, steps)
        return [
            (step, keys_of("\n".join(edit.new for edit in own or ())))
            for step, own in zip(steps, edits, strict=True)
        ]
