"""The net change of a run or a prompt: each file's edits merged into one diff."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from replay_tui.core.base.paths import is_absolute
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.effects.effects import Effect
from replay_tui.core.graph.runs import runs_started_by_calls
from replay_tui.core.model.edits import DiffLine, Edit, hunks_of
from replay_tui.core.model.nodes import Node
from replay_tui.history.conversation import split_at_prompts, with_sub_agents

_CHANGED_BETWEEN = "Includes changes made between the edits, as by a command or a person."
_IN_PIECES = "The whole file was not recorded, so edits that do not merge are shown one by one."
_OVERWRITTEN = "What the file held before was not recorded."
_BY_COMMAND = "A command changed it, and that change is not shown: its text was not recorded."
_BY_GIT = "Git then restored or stashed files, which may have undone this."


@dataclass(frozen=True)
class FileChange:
    """A file's change as one edit, or as several with a note that says why."""

    path: str
    edits: tuple[Edit, ...]
    hunks: list[list[DiffLine]]
    notes: tuple[str, ...]

    def count(self, sign: str) -> int:
        """Count the lines that are added, with `+`, or removed, with `-`."""
        return sum(line.sign == sign for hunk in self.hunks for line in hunk)


class _File:
    """Follows one file through its edits.

    While its whole text is known, that is one stretch from `_start` to `_now`. The edits that
    cannot be placed in such a stretch are kept as pieces.
    """

    def __init__(self) -> None:
        self._pieces: list[Edit] = []
        self._start = ""
        self._now: str | None = None
        self._is_new = self._is_deleted = False
        self.notes: list[str] = []

    def apply(self, edit: Edit) -> None:
        before = "" if edit.action == "create" else edit.before
        if before is None and edit.action == "delete" and edit.old:
            before = edit.old
        if before is not None:
            self._see(before, is_new=edit.action == "create")
        elif self._now is None and edit.action != "replace":
            self._pieces, self._start, self._now = [], "", ""
            self.notes = [_OVERWRITTEN]
        self._is_deleted = edit.action == "delete"
        after = None if self._now is None else edit.applied_to(self._now)
        if after is None:
            self._end_stretch()
            self._add_piece(replace(edit, before=None))
        else:
            self._now = after

    def _see(self, text: str, *, is_new: bool) -> None:
        """Take note of the whole file, as it was just before an edit."""
        if self._now is None:
            self._start, self._is_new = text, is_new and not self._pieces
            while self._pieces and (earlier := _undone(self._pieces[-1], self._start)) is not None:
                self._start = earlier
                self._pieces.pop()
        else:
            # What a command did meanwhile is in this text, and so in the diff.
            self.notes = [note for note in self.notes if note not in (_BY_COMMAND, _BY_GIT)]
            if text != self._now:
                self.notes.append(_CHANGED_BETWEEN)
        self._now = text

    def _end_stretch(self) -> None:
        if self._now is not None and self._now != self._start:
            self._pieces.append(Edit("", new=self._now, action="write", before=self._start))
        self._now = None

    def _add_piece(self, edit: Edit) -> None:
        """Merge an edit into an earlier piece that holds its text or that it holds, or add it."""
        for index, piece in reversed(list(enumerate(self._pieces))):
            if edit.everywhere or piece.everywhere or not (edit.old and piece.new):
                continue
            if piece.new.count(edit.old) == 1:
                self._pieces[index] = replace(piece, new=piece.new.replace(edit.old, edit.new))
                return
            if piece.action == "replace" and edit.old.count(piece.new) == 1:
                self._pieces[index] = replace(edit, old=edit.old.replace(piece.new, piece.old))
                return
        self._pieces.append(edit)

    def finish(self, path: str) -> FileChange | None:
        """Give the file's change, or None if its edits cancel out."""
        if self._is_new and self._is_deleted:
            return None
        self._end_stretch()
        edits = [
            replace(piece, path=path)
            for piece in self._pieces
            if piece.old != piece.new or piece.before
        ]
        notes = [*self.notes, _IN_PIECES] if len(edits) > 1 else self.notes
        if self._is_deleted:
            notes = ["Deleted.", *notes]
        elif self._is_new:
            notes = ["New file.", *notes]
        hunks = [hunk for edit in edits for hunk in hunks_of(edit)]
        change = FileChange(path, tuple(edits), hunks, tuple(dict.fromkeys(notes)))
        return change if hunks or notes else None


def _undone(piece: Edit, text: str) -> str | None:
    """Give a text as it was before an edit, if there is only one way to undo the edit."""
    is_plain = piece.action == "replace" and piece.new and not piece.everywhere
    return text.replace(piece.new, piece.old) if is_plain and text.count(piece.new) == 1 else None


def net_change(
    actions: ActionReader, run: str, prompt: str = "", on_step: Callable[[], None] = lambda: None
) -> list[FileChange]:
    """Merge what a run, or one of its prompts, changed. Its sub-agents' edits count too."""
    graph = actions.graph
    turns = split_at_prompts(graph.run_steps(run))
    own = [step for steps in turns if prompt in ("", steps[0].id) for step in steps]
    files: dict[str, _File] = {}
    for step in filter(
        _may_change_files, with_sub_agents(graph, runs_started_by_calls(graph), own)
    ):
        on_step()
        for effect in actions.of(step).effects:
            _follow(effect, files)
    paths = sorted(files, key=lambda path: (is_absolute(path), path))
    return [change for path in paths if (change := files[path].finish(path))]


def _may_change_files(step: Node) -> bool:
    if step.kind in ("read", "search") or not step.is_action:
        return False
    return step.kind == "edit" or bool(step.files) or "git" in step.command


def _follow(effect: Effect, files: dict[str, _File]) -> None:
    if effect.edit:
        files.setdefault(effect.paths[0], _File()).apply(effect.edit)
    elif effect.verb == "move" and len(effect.paths) == 2:
        source, target = effect.paths
        files[target] = files.pop(source) if source in files else _File()
        files[target].notes.append(f"Moved from {source}.")
    elif effect.verb in ("restore", "stash", "format"):
        for path in (path for named in effect.paths or (".",) for path in _within(named, files)):
            files[path].notes.append(_BY_COMMAND if effect.verb == "format" else _BY_GIT)
    else:
        for named in effect.changed_paths:
            for path in list(_within(named, files)) or [named]:
                file = files.setdefault(path, _File())
                if effect.verb == "delete":
                    file.apply(Edit(path, action="delete"))
                else:
                    file.notes.append(_BY_COMMAND)


def _within(named: str, files: dict[str, _File]) -> Iterator[str]:
    """Give those of the files that a command names by a path, a folder or a pattern."""
    for path in files:
        if (
            named == "."
            or path == named
            or path.startswith(f"{named}/")
            or fnmatchcase(path, named)
        ):
            yield path
