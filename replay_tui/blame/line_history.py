"""`impact --file PATH[:LINE]`: every step that wrote this file, or this line."""

from collections.abc import Iterator
from dataclasses import dataclass

from replay_tui.blame.lines import Blamer
from replay_tui.blame.places import Place
from replay_tui.blame.tracing.changes import FileChange
from replay_tui.blame.tracing.claims import Claim
from replay_tui.blame.versions import FileVersion
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction import MARK
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.merge import is_rewording
from replay_tui.core.model.opcodes import opcodes

_UNCERTAIN = "  (the secret was replaced on import, so this step may not have changed it)"


@dataclass(frozen=True)
class Blamed:
    """A step that wrote a file or a line."""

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


def history_of(blamer: Blamer, place: Place) -> Blame:
    """Find the steps that changed a file, or those that wrote a line and its earlier wordings."""
    path = blamer.actions.checkouts.local_path(place.path)
    changes = blamer.changes.to(path)
    if place.first is None:
        return Blame(path, None, None, tuple(Blamed(a.node.id, "") for a, _ in reversed(changes)))
    version = _latest_version(blamer, path, changes)
    index = place.within(len(version.lines)).start
    claim = blamer.attribute(version).writers.get(index)
    return Blame(path, place.first, version.lines[index], tuple(_writers_back_from(blamer, claim)))


def _latest_version(blamer: Blamer, path: str, changes: list[FileChange]) -> FileVersion:
    """Read the file in the working tree or, if it is gone, as it was last recorded whole."""
    try:
        return blamer.read(path)
    except InputError as error:
        if error.code != "replay.not_found":
            raise
    edits = (edit for change in changes for edit in change.edits)
    for edit in reversed(list(edits)):
        is_whole = edit.action != "replace" or edit.before is not None
        if is_whole and (content := edit.applied_to(edit.before or "")):
            return FileVersion.without_origins(path, split_lines(content))
    message = f"{path} is not in the project, and no transcript holds all of it."
    raise InputError(message, "replay.not_found")


def _writers_back_from(blamer: Blamer, claim: Claim | None) -> Iterator[Blamed]:
    """Give a line's writer, then the writer of the line that it replaced, and so on."""
    graph, seen = blamer.graph, set[str]()
    while claim and claim.passage.step.id not in seen:
        passage, text = claim.passage, claim.passage.lines[claim.line]
        seen.add(passage.step.id)
        is_uncertain = MARK in text and not claim.is_sure
        yield Blamed(passage.step.id, text + _UNCERTAIN if is_uncertain else text)
        earlier = _replaced_line(claim)
        if earlier is None:
            return
        moment = graph.moment(passage.step.id)
        changes = [
            c for c in blamer.changes.to(passage.path) if graph.moment(c.action.node.id) < moment
        ]
        deadlines = [passage.step.created_at for _ in passage.before]
        found = blamer.attribute_to(changes, passage.path, list(passage.before), deadlines)
        claim = found.writers.get(earlier)


def _replaced_line(claim: Claim) -> int | None:
    """Find the line that the claimed one rewords, as an index into its passage's `before`."""
    before, after = (
        [line.strip() for line in lines] for lines in (claim.passage.before, claim.passage.lines)
    )
    for tag, start, end, after_start, after_end in opcodes(before, after):
        if after_start <= claim.line < after_end:
            if tag == "equal":
                return start + claim.line - after_start
            alike = (i for i in range(start, end) if is_rewording(before[i], after[claim.line]))
            return next(alike, None)
    return None
