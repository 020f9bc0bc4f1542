"""Undoing recorded changes, file by file, in a copy of the working tree kept in memory."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.redaction import MARK
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.repository.working_tree import is_folder, read_working_file
from replay_tui.core.store.evidence import CUT_MARK
from replay_tui.impact.undo.conflict_lines import place_of, place_of_lost
from replay_tui.impact.undo.file_history import FileEvent, FileHistory
from replay_tui.impact.undo.selection import still_in_effect, with_dependents
from replay_tui.impact.undo.weave import Weave

_FILE_IS_GONE = "the file is gone"
_LINES_CHANGED = "its lines have been changed since, or were never in this tree"
_ADDED_TO = "other work has been added to the file since it was created"
_REDACTED = f"a secret in its text was replaced with {MARK} on import, so the text is not known"


class Conflict(Exception):
    """Says why a file cannot be undone."""


@dataclass(frozen=True)
class Reverted:
    """The new content of some files, or None for one to delete, and the steps undone."""

    files: dict[str, str | None]
    steps: set[str]
    is_partly_gone: bool = False
    """Whether some of the change was no longer there to undo."""


class Reverter:
    """Undoes files' changes one after another, and collects their new contents in `changed`.

    `files_with_lines_of` gives the files in which some steps' lines stand. If `spares_added_work`,
    a created file that later steps have added to is a conflict, and is not deleted.
    """

    def __init__(
        self,
        root: Path,
        files_with_lines_of: Callable[[Collection[str]], Iterable[str]],
        spares_added_work: bool,
    ) -> None:
        self.changed: dict[str, str | None] = {}
        self._root, self._files_with_lines_of, self._spares_added_work = (
            root,
            files_with_lines_of,
            spares_added_work,
        )

    def revert(self, history: FileHistory) -> Reverted:
        """Undo one file's changes, all or none. Raises `Conflict`."""
        reverted = self._with_its_old_name(history, self._content(history))
        for path, content in reverted.files.items():
            _require_known(content or "", self._read(path) or "")
        self.changed |= reverted.files
        return reverted

    def _read(self, path: str) -> str | None:
        return self.changed[path] if path in self.changed else read_working_file(self._root, path)

    def _with_its_old_name(self, history: FileHistory, reverted: Reverted) -> Reverted:
        """Move the file back, if the own steps renamed it."""
        first, path = history.names[0], history.path
        content = reverted.files.get(path, self._read(path))
        if first == history.names[-1] or content is None:
            return reverted
        if self._read(first) is not None:
            raise Conflict(f"another file now has its old name, {first}")
        movers = {event.step for event in history.own if event.effect.verb == "move"}
        files = reverted.files | {path: None, first: content}
        return Reverted(files, reverted.steps | movers, reverted.is_partly_gone)

    def _content(self, history: FileHistory) -> Reverted:
        """Undo the changes to the file's content, under the name that it has today."""
        path, now = history.path, self._read(history.path)
        events = [event for event in history.own if event.effect.verb != "move"]
        edits = [event.effect.edit for event in events]
        is_created = bool(edits and edits[0] and edits[0].action == "create")
        if is_folder(self._root / path):
            raise Conflict("it is a folder")
        if now is None and events and events[-1].effect.deletes:
            return Reverted({}, set()) if is_created else _restored(history, events)
        if (
            now is None
            and is_created
            and not [*self._files_with_lines_of([e.step for e in events])]
        ):
            return Reverted({}, set(), is_partly_gone=True)
        for edit in edits:
            _require_recorded(edit, now or "")
        if now is None and not events:
            raise Conflict(_FILE_IS_GONE)
        weave = self._weave(history, is_created)
        for each in weave.own:
            # With no recorded result, an edit that left no trace has probably failed.
            if each.left_no_trace and history.blamer.graph[each.step].status == "unknown":
                each.absent, each.lost = each.absent + each.lost, []
        reverted = self._merged(weave, path, is_created)
        if now is None and not reverted.files:
            raise Conflict(_FILE_IS_GONE)
        return reverted

    def _weave(self, history: FileHistory, is_created: bool) -> Weave:
        """Find the own edits in today's file.

        Only if some are not found does it also unwind the later edits, and then search other files.
        """
        files, events = {history.path: self._read(history.path) or ""}, history.own
        weave = _unwind(files, events)
        if is_created or any(each.lost for each in weave.own):
            events = history.with_later_edits()
            weave = _unwind(files, events)
        missing = {each.step for each in weave.own if each.lost or each.absent}
        if missing and (others := sorted(set(self._files_with_lines_of(missing)) - {history.path})):
            weave = _unwind(files | {path: self._read(path) or "" for path in others}, events)
        return weave

    def _merged(self, weave: Weave, path: str, is_created: bool) -> Reverted:
        """Write the weave's files without the own changes and those that rest on them."""
        wanted = still_in_effect(weave.edits)
        if is_created and not self._spares_added_work:
            wanted += [change for each in weave.edits for change in each.changes]
        taken, exists = with_dependents(wanted), self._read(path) is not None
        in_the_way = (c.woven_edit for c in taken if c.woven_edit.edit.action == "replace")
        edits = dict.fromkeys((*weave.own, *in_the_way))
        if lost := [hunk for each in edits for hunk in each.lost]:
            if not exists:
                raise Conflict(_FILE_IS_GONE)
            place = place_of_lost(lost, read_working_file(self._root, path) or "")
            raise Conflict(f"{_LINES_CHANGED} ({place})")
        merged, steps = weave.without(taken), {change.woven_edit.step for change in taken}
        files: dict[str, str | None] = {
            name: text for name, text in merged.items() if text != (self._read(name) or "")
        }
        if is_created and exists:
            if merged[path].strip("\ufeff \t\r\n"):
                others = place_of(set(weave.numbers_left(path, taken)), self._read(path) or "")
                raise Conflict(f"{_ADDED_TO} ({others})" if others else _ADDED_TO)
            files[path], steps = None, steps | {weave.own[-1].step}
        is_partly_gone = any(e.absent or not taken.issuperset(e.changes) for e in weave.own)
        return Reverted(files, steps if files else set(), is_partly_gone)


def _unwind(files: dict[str, str], events: list[FileEvent]) -> Weave:
    weave = Weave(files)
    for step, effect, is_own in reversed(events):
        if effect.edit and effect.edit.action != "delete":
            weave.unwind(step, effect.edit, is_own)
    return weave


def _restored(history: FileHistory, events: list[FileEvent]) -> Reverted:
    """Bring back a deleted file as it was before the first of the events."""
    first = events[0].effect.edit
    recorded = first and (first.before or (first.old if first.action == "delete" else ""))
    if not (content := recorded or history.last_committed()):
        raise Conflict("its content is not recorded")
    return Reverted({history.path: content}, {event.step for event in events})


def _require_recorded(edit: Edit | None, now: str) -> None:
    """Raise `Conflict` unless the transcript has enough of an edit to undo it."""
    if edit is None:
        raise Conflict("the text of the change is not recorded")
    lines = split_lines(edit.old) + split_lines(edit.new)
    if any(MARK in line and line.strip() not in now for line in lines):
        raise Conflict(_REDACTED)
    if edit.action == "delete":
        raise Conflict("the file has been made again since it was deleted")
    if edit.before is None and edit.action == "write":
        raise Conflict("what the file held before is not recorded")
    if edit.before is None and edit.everywhere:
        raise Conflict("the places of the change are not recorded")


def _require_known(text: str, now: str) -> None:
    """Refuse to write the mark of a redacted secret, or of cut text, into a file."""
    if text.count(MARK) > now.count(MARK):
        raise Conflict(_REDACTED)
    if text.count(CUT_MARK) > now.count(CUT_MARK):
        raise Conflict("the old text was cut when it was imported")
