"""`impact ID --patch`: a patch that takes back an edit, and the edits that break without it."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.redaction import MARK, Redactor
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.model.edits import Edit, split_lines
from replay_tui.core.model.merge import three_way_merge
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.working_tree import read_working_file
from replay_tui.core.store.evidence import CUT_MARK
from replay_tui.impact.grading.downstream import Grading
from replay_tui.impact.grading.propagation import edits_by_path
from replay_tui.impact.grading.simulation import Passage, Simulation

_REDACTED = f"a secret in its text was replaced with {MARK} on import, so the text is not known"


class _Conflict(Exception):
    pass


@dataclass(frozen=True)
class Undo:
    """A patch, and the steps that it takes back. A file with a conflict is left out of it."""

    patch: str
    steps: tuple[str, ...]
    conflicts: dict[str, str]

    def to_json(self) -> Json:
        conflicts = [{"path": path, "reason": why} for path, why in self.conflicts.items()]
        return {"patch": self.patch, "steps": list(self.steps), "conflicts": conflicts}


def undo_patch(actions: ActionReader, root: Path, step: Node) -> Undo:
    grading = Grading(actions, step)
    target = grading.propagation.target
    if not target.changed_paths:
        raise InputError("That step changed no file that we know of, so there is nothing to undo.")
    if actions.checkouts.is_elsewhere(target.node.run):
        raise InputError("That step is about another repository, so there is nothing to undo here.")
    breaking = [actions.of(actions.graph[s.id]) for s in grading.steps() if s.grade == "breaks"]
    edits, conflicts = edits_by_path(target), {}
    diffs: list[str] = []
    for first_path in target.changed_paths:
        path = first_path
        for source, moved in grading.propagation.moved_to.items():
            path = moved if path == source else path
        now = read_working_file(root, path)
        if first_path in edits:
            edits[path] = edits[first_path]
        try:
            if is_absolute(path) or path.startswith("../"):
                raise _Conflict("it is outside the project")
            if path not in edits:
                raise _Conflict("the text of the change is not recorded")
            if any(_hides_a_secret(edit, now or "") for edit in edits[path]):
                raise _Conflict(_REDACTED)
            diffs += _diff(
                path,
                now,
                _taken_back(edits[path][0], grading.propagation.simulations.get(path), now),
            )
        except _Conflict as conflict:
            conflicts[path] = str(conflict)
    taken = [
        action.node.id
        for action in (target, *breaking)
        if set(action.changed_paths) & (edits.keys() - conflicts)
    ]
    return Undo("".join(diffs), tuple(taken), conflicts)


def _hides_a_secret(edit: Edit, now: str) -> bool:
    """Tell whether an edit has a mark that is not the file's own text."""
    lines = split_lines(edit.old) + split_lines(edit.new)
    return any(MARK in line and line.strip() not in now for line in lines)


def _taken_back(first: Edit, simulation: Simulation | None, now: str | None) -> str | None:
    """Give the file without the edits, or None if there would be no such file."""
    if first.action == "delete" and now is None and (before := first.before or first.old):
        return _unredacted(before, "")
    if now is None:
        raise _Conflict(
            "the file is gone" if first.action != "delete" else "its content is not recorded"
        )
    if first.action in ("write", "delete") and first.before is None:
        raise _Conflict("what the file held before is not recorded")
    if simulation is None or not simulation.passages:
        raise _Conflict("a later step has thrown the change away")
    has_crlf = "\r\n" in now and not any(
        "\r\n" in passage.played for passage in simulation.passages
    )
    text = now.replace("\r\n", "\n") if has_crlf else now
    if first.action == "create":
        if text.split() != simulation.passages[0].played.split():
            if MARK in simulation.passages[0].played and MARK not in text:
                raise _Conflict(_REDACTED)
            raise _Conflict("the file has been changed since, outside the recorded steps")
        return None
    undone = text
    for passage in simulation.passages:
        is_ambiguous = not simulation.is_whole and text.count(passage.played) > 1
        if first.everywhere and not simulation.is_whole:
            raise _Conflict("the places of the change are not recorded")
        undone, is_exact = three_way_merge(passage.played, passage.without, undone)
        if not is_exact and _merges_if_redacted(passage, text):
            raise _Conflict(f"a secret beside its lines was replaced with {MARK} on import")
        if is_ambiguous or not is_exact:
            raise _Conflict(
                "its lines have been changed since"
                if simulation.is_whole
                else "its lines cannot be found there for certain"
            )
    if undone == text:
        raise _Conflict("the change is no longer in the file")
    return _unredacted(undone.replace("\n", "\r\n") if has_crlf else undone, now)


def _merges_if_redacted(passage: Passage, text: str) -> bool:
    redacted = Redactor().text(text)
    return redacted != text and three_way_merge(passage.played, passage.without, redacted)[1]


def _unredacted(text: str, now: str) -> str:
    if text.count(MARK) > now.count(MARK):
        raise _Conflict(_REDACTED)
    if text.count(CUT_MARK) > now.count(CUT_MARK):
        raise _Conflict("the old text was cut when it was imported")
    return text


def _diff(path: str, now: str | None, wanted: str | None) -> Iterator[str]:
    old, new = (split_lines(text or "", keep_ends=True) for text in (now, wanted))
    source, target = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {source} {target}\n"
    if now is None or wanted is None:
        yield "new file mode 100644\n" if now is None else "deleted file mode 100644\n"
    names = "/dev/null" if now is None else source, "/dev/null" if wanted is None else target
    for line in difflib.unified_diff(old, new, *names):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    """Quote a name as git does."""
    data = path.encode("utf-8", "replace")
    plain = [
        chr(byte) if 32 < byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in data
    ]
    return path if "".join(plain) == path else '"' + "".join(plain) + '"'
