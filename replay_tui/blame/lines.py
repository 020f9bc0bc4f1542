"""`impact --file PATH[:LINE]`: which steps wrote this file, or this line?"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from replay_tui.blame.redacted import as_recorded
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction import MARK
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.model.edits import ChangedLines, Edit, opcodes, split_lines
from replay_tui.core.model.merge import is_rewording
from replay_tui.core.repository.working_tree import read_working_file

_UNCERTAIN = "  (the secret was replaced on import, so this step may not have changed it)"


@dataclass(frozen=True)
class Blamed:
    id: str
    detail: str
    """For a line, how it read after this step."""


@dataclass(frozen=True)
class Blame:
    """The steps that wrote a file or a line, newest first.

    `text` is the line as it is now, or as last recorded if the file is gone.
    """

    path: str
    line: int | None
    text: str | None
    steps: tuple[Blamed, ...]

    def to_json(self) -> Json:
        return vars(self) | {"steps": [vars(step) for step in self.steps]}

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"


def blame(actions: ActionReader, root: Path, place: str) -> Blame:
    """Find the steps that wrote `PATH` or `PATH:LINE`, in any checkout of the repository."""
    match = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9})(?::\d+)?)?", place.strip())
    if not match or not match[1]:
        raise InputError("Give a file, such as src/cart.py or src/cart.py:12.")
    path = actions.checkouts.local_path(match[1])
    changes = list(_history_of(actions, path))
    if match[2] is None:
        return Blame(
            path,
            None,
            None,
            tuple(Blamed(i, "") for i in dict.fromkeys(action.node.id for action, _ in changes)),
        )
    edits = [
        (action.node.id, edit)
        for action, name in changes
        for edit in reversed(action.edits)
        if edit.path == name
    ]
    content = read_working_file(root, path) or next(
        filter(None, (_after(e) for _, e in edits)), None
    )
    if content is None:
        raise InputError(
            f"{path} is not in the project, and no transcript holds all of it.", "replay.not_found"
        )
    lines, number = split_lines(content), int(match[2])
    if not 1 <= number <= len(lines):
        raise InputError(f"{path} has {len(lines)} lines, so it has no line {number}.")
    recorded = as_recorded(lines, (edit for _, edit in edits))
    return Blame(path, number, lines[number - 1], tuple(_writers(recorded, number - 1, edits)))


def _history_of(actions: ActionReader, path: str) -> Iterator[tuple[Action, str]]:
    """Find the steps that changed a file, newest first, each with the name that it had then."""
    name: str | None = path
    before = None
    while name is not None:
        changes = sorted(
            _changes_to(actions, name),
            key=lambda action: actions.graph.moment(action.node.id),
            reverse=True,
        )
        current, name = name, None
        for action in (
            action
            for action in changes
            if before is None or actions.graph.moment(action.node.id) < before
        ):
            yield action, current
            moves = (e.paths for e in action.effects if e.verb == "move")
            if name := next((old for old, new in moves if new == current), None):
                before = actions.graph.moment(action.node.id)
                break


def _changes_to(actions: ActionReader, path: str) -> Iterator[Action]:
    name = posixpath.basename(path)
    for node in actions.graph:
        if node.is_action and any(name in text for text in (*node.files, node.command)):
            action = actions.of(node)
            if path in action.changed_paths and not actions.checkouts.is_elsewhere(node.run):
                is_overwritten = any(edit.action == "write" for edit in action.edits)
                yield with_files_before(actions, action) if is_overwritten else action


def _after(edit: Edit) -> str | None:
    if edit.action != "replace":
        return edit.new
    return None if edit.before is None else edit.applied_to(edit.before)


def _writers(lines: list[str], index: int, edits: list[tuple[str, Edit]]) -> Iterator[Blamed]:
    """Follow a line back through the edits, newest first, and through its rewordings."""
    for node_id, edit in edits:
        after, before = _after(edit), edit.before or ""
        if after is None:
            after = "\n".join([*lines, ""])
            if not edit.new or edit.new not in after:
                if lines[index].strip() in map(str.strip, ChangedLines.of(edit).added):
                    yield Blamed(node_id, lines[index])
                elif _may_have_changed_secret(edit, lines[index]):
                    yield Blamed(node_id, lines[index] + _UNCERTAIN)
                continue
            before = after.replace(edit.new, edit.old, -1 if edit.everywhere else 1)
        then, earlier = split_lines(after), split_lines(before)
        position, is_same = _trace(lines, index, then)
        if position is None or not is_same:
            continue
        previous, is_same = _trace(then, position, earlier)
        if not is_same:
            yield Blamed(node_id, then[position])
        elif _may_have_changed_secret(edit, then[position]):
            yield Blamed(node_id, then[position] + _UNCERTAIN)
        if previous is None:
            return
        lines, index = earlier, previous


def _may_have_changed_secret(edit: Edit, line: str) -> bool:
    """Tell whether an edit wrote over a line's secret, where the old and the new look alike."""
    marked = (part.strip() for part in split_lines(edit.new) if MARK in part)
    return any(part in line for part in marked)


def _trace(lines: list[str], index: int, other: list[str]) -> tuple[int | None, bool]:
    """Find a line in another version of its file, and tell whether it is the same there."""
    bare, other_bare = ([line.strip() for line in each] for each in (lines, other))
    for tag, start, end, other_start, other_end in opcodes(bare, other_bare):
        if start <= index < end:
            if tag == "equal":
                return other_start + index - start, True
            alike = (
                i for i in range(other_start, other_end) if is_rewording(bare[index], other_bare[i])
            )
            return next(alike, None), False
    return None, False
