"""`blame`."""

from collections.abc import Iterator
from pathlib import Path

import click

from replay_tui.api.glyphs import MATCH_GLYPHS
from replay_tui.api.project import Project
from replay_tui.api.results.blame import FileBlame, Place
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line, printable, short_date
from replay_tui.cli.invocation import PATH, Command, Invocation
from replay_tui.cli.output import dim, node_line, styled, warn, warn_if_evidence_is_lost

_MOST_STEPS_EXPLAINED = 5


@click.command(cls=Command)
@click.argument("place", type=PATH, metavar="PATH[:LINE[-LINE]]")
@click.option("--rev", metavar="REV", help="Read the file in this commit, not the working tree.")
@click.pass_obj
def blame(invocation: Invocation, place: str, rev: str | None) -> None:
    """Show the step that last wrote each line of a file, and what it was asked."""
    project = invocation.project()
    snapshot = project.snapshot()
    warn_if_evidence_is_lost(project)
    found = snapshot.blame_lines(from_here(project, place), rev)
    for note in found.notes:
        warn(note)
    invocation.respond(found.to_json(), lambda: _lines(snapshot, found))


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
    yield dim(f"\nRecorded steps wrote {written:,} of {len(found.lines):,} lines.")
    if any(line.candidates or line.match not in ("exact", None) for line in found.lines):
        yield dim("  ".join(f"{g} {m}" for m, g in MATCH_GLYPHS.items() if g != " ") + "  ? unsure")
    if len(found.steps) > _MOST_STEPS_EXPLAINED:
        yield dim("`replay-tui show STEP`, or blame of fewer lines, says why a step was taken.")
        return
    for step, origin in found.steps.items():
        yield f"\n{node_line(snapshot, snapshot[step])}  {dim(short_date(origin.at))}"
        for name, text in (("Asked", origin.prompt), ("Why", origin.said)):
            yield from [f"  {dim(name.ljust(5))} {one_line(text, 300)}"] if text else []
