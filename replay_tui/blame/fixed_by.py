"""`blame --fixed-by`: from a bug fix to the steps that wrote the lines which it changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from replay_tui.blame.lines import BlamedLine, Blamer
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.repository.diffs import FileDiff, Hunk, read_diff
from replay_tui.core.repository.ranges import DiffRange, first_parent
from replay_tui.history.step_context import StepOrigin, origins_of


@dataclass(frozen=True)
class SourceLine:
    """A line as it stood in the parent of the fix."""

    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Suspect:
    """A step, and those of its lines that the fix changed."""

    id: str
    places: tuple[SourceLine, ...]

    @property
    def lines(self) -> int:
        return len(self.places)

    def to_json(self) -> Json:
        return {"id": self.id, "lines": self.lines, "places": [dict(vars(p)) for p in self.places]}


@dataclass(frozen=True)
class FixedBy:
    commit: str
    introduced_by: tuple[Suspect, ...]
    """The steps that wrote the lines which the commit removed or changed, most lines first."""
    beside: tuple[Suspect, ...]
    """The other steps that wrote a line next to a place where the commit only added lines."""
    unattributed: int
    """How many of the changed lines no recorded step wrote."""
    steps: dict[str, StepOrigin]
    notes: tuple[str, ...]

    def to_json(self) -> Json:
        return vars(self) | {
            "introduced_by": [each.to_json() for each in self.introduced_by],
            "beside": [each.to_json() for each in self.beside],
            "steps": {step: origin.to_json() for step, origin in self.steps.items()},
            "notes": list(self.notes),
        }


def fixed_by(
    blamer: Blamer, revision: str, is_wanted: Callable[[FileDiff], bool] = lambda file: True
) -> FixedBy:
    """Blame the lines that a commit removed or changed, as they stood in its first parent."""
    repository = blamer.require_repository()
    commit = repository.commit(revision)
    parent = first_parent(repository, commit)
    changed: list[tuple[str | None, SourceLine]] = []
    around: list[tuple[str | None, SourceLine]] = []
    notes: list[str] = []
    for file in read_diff(repository, DiffRange(revision, parent, commit)):
        if not (parent and file.old_path and file.hunks and is_wanted(file)):
            continue
        try:
            version = blamer.read(file.old_path, parent)
        except InputError as error:
            notes.append(error.message)
            continue
        lines = blamer.lines_of(version)
        changed += _changed_lines(file, lines)
        around += _lines_around_additions(file, lines)
        notes += version.notes
    suspects = _suspects(changed)
    named = {suspect.id for suspect in suspects}
    beside = _suspects(pair for pair in around if pair[0] not in named)
    ids = (suspect.id for suspect in (*suspects, *beside))
    return FixedBy(
        commit=commit,
        introduced_by=suspects,
        beside=beside,
        unattributed=sum(step is None for step, _ in changed),
        steps=origins_of(blamer.graph, blamer.actions.evidence, ids),
        notes=tuple(dict.fromkeys(notes)),
    )


def _changed_lines(
    file: FileDiff, lines: list[BlamedLine]
) -> Iterator[tuple[str | None, SourceLine]]:
    for hunk in file.hunks:
        for line in lines[hunk.old_lines.start - 1 : hunk.old_lines.stop - 1]:
            if line.text.strip():
                # If the fix only re-indents a line, the fault is with the step that indented it.
                step = line.rearranged_by if _is_only_indented(line, hunk) else None
                yield step or line.step, SourceLine(file.old_path or "", line.line, line.text)


def _is_only_indented(line: BlamedLine, hunk: Hunk) -> bool:
    return line.text.strip() in map(str.strip, hunk.added)


def _lines_around_additions(
    file: FileDiff, lines: list[BlamedLine]
) -> Iterator[tuple[str | None, SourceLine]]:
    for gap in (hunk.old_start - 1 for hunk in file.hunks if not hunk.removed):
        for side in (reversed(lines[:gap]), lines[gap:]):
            if line := next((line for line in side if line.text.strip()), None):
                yield line.step, SourceLine(file.old_path or "", line.line, line.text)


def _suspects(lines: Iterable[tuple[str | None, SourceLine]]) -> tuple[Suspect, ...]:
    by_step: dict[str, list[SourceLine]] = defaultdict(list)
    for step, line in dict.fromkeys(lines):
        if step:
            by_step[step].append(line)
    suspects = (Suspect(step, tuple(places)) for step, places in by_step.items())
    return tuple(sorted(suspects, key=lambda suspect: -suspect.lines))
