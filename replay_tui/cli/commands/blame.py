"""`blame`."""

from collections.abc import Iterator
from pathlib import Path

import click

from replay_tui.api.errors import InputError
from replay_tui.api.glyphs import MATCH_GLYPHS
from replay_tui.api.project import Project
from replay_tui.api.results.blame import FileBlame, FixedBy, Place, StepOrigin
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line, printable, short_date
from replay_tui.cli.invocation import PATH, Command, Invocation
from replay_tui.cli.output import dim, node_line, styled, warn, warn_if_evidence_is_lost

_MOST_STEPS_EXPLAINED = 5
_MOST_PLACES = 3


@click.command(cls=Command)
@click.argument("place", required=False, type=PATH, metavar="[PATH[:LINE[-LINE]]]")
@click.option("--rev", metavar="REV", help="Read the file in this commit, not the working tree.")
@click.option("--fixed-by", "fix", metavar="REV", help="Blame the lines that this commit changed.")
@click.pass_obj
def blame(invocation: Invocation, place: str | None, rev: str | None, fix: str | None) -> None:
    """Show which step wrote each line of a file, and why."""
    if (place is None) == (fix is None) or (fix is not None and rev is not None):
        raise InputError("Give either a file, with or without --rev, or --fixed-by.")
    project = invocation.project()
    snapshot = project.snapshot()
    warn_if_evidence_is_lost(project)
    if fix is not None:
        behind = snapshot.fixed_by(fix)
        notes = behind.notes
        invocation.respond(behind.to_json(), lambda: _fixed_by_lines(snapshot, behind))
    else:
        found = snapshot.blame_lines(from_here(project, place or ""), rev)
        notes = found.notes
        invocation.respond(found.to_json(), lambda: _lines(snapshot, found))
    for note in notes:
        warn(note)


def from_here(project: Project, place: str) -> str:
    """Resolve a path from the working folder if it names a file there, else from the root."""
    here = Path.cwd()
    is_here = here.is_relative_to(project.root) and (here / Place.parse(place).path).is_file()
    return str(here / place) if is_here else place


def _lines(snapshot: Snapshot, found: FileBlame) -> Iterator[str]:
    names = {step: one_line(snapshot.short_name(step)) for step in found.steps}
    width = max(map(len, names.values()), default=0)
    digits = len(str(found.lines[-1].line)) if found.lines else 0
    for line in found.lines:
        sign = MATCH_GLYPHS[line.match] if line.match else "?" if line.candidates else " "
        step = styled(names.get(line.step or "", "").ljust(width), fg="cyan")
        commit, number = dim((line.commit or "")[:8].ljust(8)), dim(f"{line.line:{digits}}")
        yield f"{commit} {step} {sign} {number} {printable(line.text.expandtabs(4))}"
    written = sum(line.step is not None for line in found.lines)
    yield dim(f"\nRecorded steps wrote {written:,} of {count_of(len(found.lines), 'line')}.")
    if any(line.candidates or line.match not in ("exact", None) for line in found.lines):
        yield dim("  ".join(f"{g} {m}" for m, g in MATCH_GLYPHS.items() if g != " ") + "  ? unsure")
    if len(found.steps) > _MOST_STEPS_EXPLAINED:
        yield dim("`replay-tui show STEP`, or blame of fewer lines, says why a step was taken.")
        return
    for step, origin in found.steps.items():
        yield from _explanation(snapshot, step, origin)


def _fixed_by_lines(snapshot: Snapshot, behind: FixedBy) -> Iterator[str]:
    written = sum(suspect.lines for suspect in behind.introduced_by)
    changed = count_of(written + behind.unattributed, "line")
    yield f"{behind.commit[:8]} removed or changed {changed}. Recorded steps wrote {written:,}."
    suspects = behind.introduced_by or behind.beside
    if suspects and not behind.introduced_by:
        yield "It adds lines beside the work of these steps:"
    for suspect in suspects[:_MOST_STEPS_EXPLAINED]:
        yield from _explanation(snapshot, suspect.id, behind.steps[suspect.id])
        for place in suspect.places[:_MOST_PLACES]:
            yield f"  {dim(one_line(f'{place.path}:{place.line}'))}  {one_line(place.text, 100)}"
        if suspect.lines > _MOST_PLACES:
            yield dim(f"  and {count_of(suspect.lines - _MOST_PLACES, 'more line')}")
    if rest := suspects[_MOST_STEPS_EXPLAINED:]:
        yield dim("\nWith fewer lines:")
        yield from (node_line(snapshot, snapshot[suspect.id]) for suspect in rest)


def _explanation(snapshot: Snapshot, step: str, origin: StepOrigin) -> Iterator[str]:
    yield f"\n{node_line(snapshot, snapshot[step])}  {dim(short_date(origin.at))}"
    for name, text in (("Asked", origin.prompt), ("Why", origin.said)):
        if text:
            yield f"  {dim(name.ljust(5))} {one_line(text, 300)}"
