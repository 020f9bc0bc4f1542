"""`blame`: the step that last wrote each line of a file."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import NamedTuple

from replay_tui.blame.tracing.attribution import Attribution
from replay_tui.blame.tracing.changes import Change, Changes, StepFilter, any_step
from replay_tui.blame.tracing.claims import LineMatch
from replay_tui.blame.tracing.redacted import as_recorded
from replay_tui.blame.tracing.target import Target
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.limits import BLAMED_BYTES, MIB
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.text import count_of, lines_without_ends
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.git import GitFailed
from replay_tui.core.repository.revisions import Origin, Repository, origins_after_changes
from replay_tui.core.repository.working_tree import read_working_file
from replay_tui.core.store.store import Store
from replay_tui.history.step_context import StepOrigin, origins_of

_PLACE = re.compile(r"(?s)(.*?)(?::([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]+)?)?")


class Place(NamedTuple):
    """A file, or some lines of it."""

    path: str
    first: int | None = None
    last: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Place":
        """Read `PATH[:LINE[-LINE]]`. A column after the line, as compilers print, is ignored."""
        match = _PLACE.fullmatch(text)
        if not match or not match[1].strip():
            raise InputError("Give a file, such as src/cart.py, src/cart.py:12 or src/cart.py:4-9.")
        first = int(match[2]) if match[2] else None
        return cls(match[1], first, int(match[3]) if match[3] else first)

    def within(self, count: int) -> slice:
        """Give the indexes of its lines in a file of this length, or say why there are none."""
        if self.first is None or self.last is None:
            return slice(0, count)
        if not 1 <= self.first <= count:
            size = count_of(count, "line")
            raise InputError(f"{self.path} has {size}, so it has no line {self.first}.")
        if self.last < self.first:
            raise InputError(f"The lines {self.first}-{self.last} end before they begin.")
        return slice(self.first - 1, self.last)


@dataclass(frozen=True)
class BlamedLine:
    line: int
    text: str
    commit: str | None
    """None if it is not committed, or git cannot tell."""
    step: str | None
    """None if no recorded step wrote it, which is no claim that a person did."""
    match: LineMatch | None
    candidates: tuple[str, ...] = ()
    """Where its writer cannot be told: the steps of which one may have written it."""
    rearranged_by: str | None = None
    """A later step that moved it within the file, or changed only its white space."""

    def to_json(self) -> Json:
        return vars(self) | {"candidates": list(self.candidates)}


@dataclass(frozen=True)
class FileBlame:
    path: str
    rev: str | None
    """The commit in which the file was read, or None for the working tree."""
    lines: tuple[BlamedLine, ...]
    steps: dict[str, StepOrigin]
    notes: tuple[str, ...]
    """What could not be known, and why."""

    def to_json(self) -> Json:
        return {
            "path": self.path,
            "rev": self.rev,
            "lines": [line.to_json() for line in self.lines],
            "steps": {step: origin.to_json() for step, origin in self.steps.items()},
            "notes": list(self.notes),
        }


class FileVersion(NamedTuple):
    """A file's lines, with what git knows of each."""

    path: str
    lines: list[str]
    origins: Sequence[Origin | None]
    notes: tuple[str, ...] = ()
    wanted: Container[int] | None = None
    """The indexes of the lines that matter, if not all do. Others may go without their step."""


class Blamer:
    """Traces lines to steps. It reads each step once, however many files it is asked about."""

    def __init__(self, store: Store, actions: ActionReader) -> None:
        self.actions, self.changes, self._root = actions, Changes(store, actions), store.root
        self.store = store

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self._root)

    def require_repository(self) -> Repository:
        if self.repository is None:
            raise InputError(f"This needs git, which finds no repository at {self._root}.")
        return self.repository

    def blame(self, place: Place, revision: str | None = None) -> FileBlame:
        commit = None if revision is None else self.require_repository().commit(revision)
        version = self.read(self.actions.checkouts.local_path(place.path), commit)
        wanted = place.within(len(version.lines))
        lines = tuple(self.lines_of(version)[wanted])
        named = (
            step
            for line in lines
            for step in (line.step, line.rearranged_by, *line.candidates)
            if step
        )
        steps = origins_of(self.actions.graph, self.actions.evidence, dict.fromkeys(named))
        return FileBlame(version.path, commit, lines, steps, version.notes)

    def read(self, path: str, commit: str | None = None) -> FileVersion:
        """Read a file in a commit or, with None, in the working tree, with its origins."""
        if commit is not None:
            stored = None if is_absolute(path) else self.require_repository().read(commit, path)
            if stored is None:
                message = f"{path} is not a file in commit {commit[:8]}, or this clone lacks it."
                raise InputError(message, "replay.not_found")
            return self._committed(path, _lines_in(path, _decoded(stored)), commit)
        content = read_working_file(self._root, path)
        if content is None:
            cause = f"{path} is not a file in the project."
            raise InputError(f"{cause} For one that is gone, give --rev.", "replay.not_found")
        return self._uncommitted(path, _lines_in(path, content))

    def lines_of(self, version: FileVersion, is_wanted: StepFilter = any_step) -> list[BlamedLine]:
        attribution = self.attribute(version, is_wanted)
        return [blamed_line(version, attribution, index) for index in range(len(version.lines))]

    def attribute(self, version: FileVersion, is_wanted: StepFilter = any_step) -> Attribution:
        former_paths = (origin.path for origin in version.origins if origin)
        deadlines = [origin.committed_at if origin else None for origin in version.origins]
        changes = self.changes.to(version.path, former_paths, is_wanted)
        return self.attribute_to(
            changes, version.path, version.lines, deadlines, version.wanted, is_wanted
        )

    def attribute_to(
        self,
        changes: list[Change],
        path: str,
        lines: list[str],
        deadlines: Sequence[datetime | None],
        wanted: Container[int] | None = None,
        is_wanted: StepFilter = any_step,
    ) -> Attribution:
        edits = (edit for action, _ in changes for edit in action.edits)
        target = Target(path, as_recorded(lines, edits), deadlines)
        find_elsewhere = partial(self.changes.elsewhere, target=target, is_wanted=is_wanted)
        passages = self.changes.passages(changes, target)
        return Attribution(target, passages, find_elsewhere, self._is_earlier, wanted)

    def _is_earlier(self, step: Node, other: Node) -> bool:
        return self.actions.graph.moment(step.id) < self.actions.graph.moment(other.id)

    def _committed(self, path: str, lines: list[str], commit: str) -> FileVersion:
        repository = self.require_repository()
        try:
            origins = repository.origins(commit, path)
        except GitFailed as error:
            note = f"Lines are matched by their text alone, since {error.message}"
            return FileVersion(path, lines, [None] * len(lines), (note,))
        note = "This clone is shallow, so older lines are shown in its oldest commit."
        return FileVersion(path, lines, origins, (note,) if repository.is_shallow else ())

    def _uncommitted(self, path: str, lines: list[str]) -> FileVersion:
        if self.repository is None:
            note = "There is no git repository, so lines are matched by their text alone."
            return FileVersion(path, lines, [None] * len(lines), (note,))
        head = self.repository.head
        stored = self.repository.read(head, path) if head else None
        if head is None or stored is None:
            return FileVersion(path, lines, [None] * len(lines))
        last = self._committed(path, lines_without_ends(_decoded(stored)), head)
        return last._replace(
            lines=lines, origins=origins_after_changes(last.origins, last.lines, lines)
        )


def blamed_line(version: FileVersion, attribution: Attribution, index: int) -> BlamedLine:
    claim, rearranger = attribution.writers.get(index), attribution.rearrangers.get(index)
    origin = version.origins[index]
    return BlamedLine(
        line=index + 1,
        text=version.lines[index],
        commit=origin.commit if origin else None,
        step=claim.passage.step.id if claim else None,
        match=claim.match if claim else None,
        candidates=() if claim else tuple(attribution.candidates.get(index, ())),
        rearranged_by=rearranger.id if rearranger else None,
    )


def _decoded(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")


def _lines_in(path: str, content: str) -> list[str]:
    if "\0" in content:
        raise InputError(f"{path} is a binary file, so it has no lines to blame.")
    if len(content) > BLAMED_BYTES:
        raise InputError(f"{path} is too large to blame: the limit is {BLAMED_BYTES // MIB} MiB.")
    return lines_without_ends(content.removeprefix("\ufeff"))
