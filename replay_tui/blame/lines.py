"""`blame`: the step that last wrote each line of a file."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

from replay_tui.blame.places import Place
from replay_tui.blame.tracing.attribution import Attribution
from replay_tui.blame.tracing.changes import ChangeFinder, FileChange, StepFilter, any_step
from replay_tui.blame.tracing.claims import LineMatch
from replay_tui.blame.tracing.redacted import as_recorded
from replay_tui.blame.tracing.target import Target
from replay_tui.blame.versions import FileVersion, committed_version, working_version
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.revisions import Repository
from replay_tui.core.store.store import Store
from replay_tui.history.step_context import StepOrigin, origins_of


@dataclass(frozen=True)
class BlamedLine:
    line: int
    text: str
    commit: str | None
    """None if it is not committed, or git cannot tell."""
    step: str | None
    """None if no recorded step wrote it. That does not mean that a person did."""
    match: LineMatch | None
    candidates: tuple[str, ...] = ()
    """The steps that may have written it, if none can be chosen."""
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


class Blamer:
    """Traces lines to steps. It reads each step once, however many files it is asked about."""

    def __init__(self, store: Store, actions: ActionReader) -> None:
        self.store, self.root = store, store.root
        self.actions, self.graph = actions, actions.graph
        self.changes = ChangeFinder(store, actions)

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.around(self.root)

    def require_repository(self) -> Repository:
        if self.repository is None:
            raise InputError(f"This needs git, which finds no repository at {self.root}.")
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
        steps = origins_of(self.graph, self.actions.evidence, dict.fromkeys(named))
        return FileBlame(version.path, commit, lines, steps, version.notes)

    def read(self, path: str, commit: str | None = None) -> FileVersion:
        """Read a file in a commit or, with None, in the working tree."""
        if commit is None:
            return working_version(self.repository, self.root, path)
        return committed_version(self.require_repository(), path, commit)

    def lines_of(self, version: FileVersion, is_wanted: StepFilter = any_step) -> list[BlamedLine]:
        attribution = self.attribute(version, is_wanted)
        return [blamed_line(version, attribution, index) for index in range(len(version.lines))]

    def attribute(self, version: FileVersion, is_wanted: StepFilter = any_step) -> Attribution:
        """Attribute a version's lines to the steps that changed its file, under any name."""
        former_paths = (origin.path for origin in version.origins if origin)
        deadlines = [origin.committed_at if origin else None for origin in version.origins]
        changes = self.changes.to(version.path, former_paths, is_wanted)
        return self.attribute_to(
            changes, version.path, version.lines, deadlines, version.wanted, is_wanted
        )

    def attribute_to(
        self,
        changes: list[FileChange],
        path: str,
        lines: list[str],
        deadlines: Sequence[datetime | None],
        wanted: Container[int] | None = None,
        is_wanted: StepFilter = any_step,
    ) -> Attribution:
        """Attribute some lines to these changes or, failing that, to text from other files."""
        edits = (edit for action, _ in changes for edit in action.edits)
        target = Target(path, as_recorded(lines, edits), deadlines)
        find_elsewhere = partial(self.changes.elsewhere, target=target, is_wanted=is_wanted)
        passages = self.changes.passages(changes, target)
        return Attribution(target, passages, find_elsewhere, self._is_earlier, wanted)

    def _is_earlier(self, step: Node, other: Node) -> bool:
        return self.graph.moment(step.id) < self.graph.moment(other.id)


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
