"""`impact`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.errors import InputError
from replay_tui.api.glyphs import GRADE_GLYPHS
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.cli.commands.undo import print_patch
from replay_tui.cli.invocation import PATH, Command, Invocation
from replay_tui.cli.output import (
    dim,
    node_line,
    node_text,
    styled,
    warn_if_evidence_is_lost,
)

if TYPE_CHECKING:
    # Importing these brings in triage and pydantic, which is a tenth of this command's time.
    from replay_tui.api.results.blame import Blame
    from replay_tui.api.results.impact import Graded, Impact, Row

_WIDEST_LEAD = 32
_COLOURS = {"breaks": "red", "escaped": "magenta", "likely": "yellow", "unknown": "cyan"}


@click.command(cls=Command)
@click.argument("name", required=False, metavar="[ID]")
@click.option("--upstream", is_flag=True, help="Show what the step rested on instead.")
@click.option(
    "--file", "place", type=PATH, metavar="PATH[:LINE]", help="List the steps that wrote this."
)
@click.option("--patch", is_flag=True, help="Print a patch that undoes an edit or a prompt.")
@click.option("--run", metavar="RUN", help="With --patch: undo this whole run.")
@click.option("--check", metavar="COMMAND", help="With --patch: run this in a throwaway checkout.")
@click.option("--grades", is_flag=True, help="Also list the later steps, with grades and reasons.")
@click.option("--all", "is_whole", is_flag=True, help="List every use, and every later step.")
@click.pass_obj
def impact(
    invocation: Invocation,
    name: str | None,
    upstream: bool,
    place: str | None,
    patch: bool,
    run: str | None,
    check: str | None,
    grades: bool,
    is_whole: bool,
) -> None:
    """Show what rests on a step, or print a patch that undoes it."""
    if patch and not upstream and place is None:
        print_patch(invocation, name, run, check)
        return
    if run is not None or check is not None:
        raise InputError("--run and --check go with --patch alone.")
    if (name is None) == (place is None) or [upstream, patch, place is not None].count(True) > 1:
        raise InputError("Give either a step, with or without --upstream or --patch, or --file.")
    project = invocation.project()
    snapshot = project.snapshot()
    warn_if_evidence_is_lost(project)
    if name is None:
        from replay_tui.cli.commands.blame import from_here

        found = snapshot.blame(from_here(project, place or ""))
        invocation.respond(found.to_json(), lambda: _blame_lines(snapshot, found))
    else:
        graded = snapshot.impact(name, upstream=upstream)
        title = "Upstream of" if upstream else "Impact of"
        invocation.respond(
            graded.to_json(), lambda: _impact_lines(snapshot, graded, title, grades, is_whole)
        )


def _impact_lines(
    snapshot: Snapshot, graded: Impact, title: str, with_grades: bool, is_whole: bool
) -> Iterator[str]:
    yield f"{styled(title, bold=True)} {node_text(snapshot[graded.target])}"
    if graded.short_answer:
        yield from _short_answer_lines(snapshot, graded, is_whole)
    if graded.has_summary and not (with_grades or is_whole):
        yield dim(f"Later steps: {graded.sentence()}")
        yield dim("--grades lists them with reasons, and --all leaves nothing out.")
        return
    yield graded.sentence()
    listed = graded.steps if is_whole else graded.affected
    if listed:
        yield ""
    for step in listed:
        yield from graded_lines(snapshot, step)
    if len(listed) < len(graded.steps):
        yield dim("\n--all also lists the steps that only came later.")


def _short_answer_lines(snapshot: Snapshot, graded: Impact, is_whole: bool) -> Iterator[str]:
    yield ""
    for section in graded.summary(is_whole=is_whole).sections():
        yield styled(section.title, bold=True)
        widest = max((len(one_line(row.lead)) for row in section.rows), default=0)
        yield from (_row_line(snapshot, row, min(widest, _WIDEST_LEAD)) for row in section.rows)
        if section.more:
            yield dim(f"  {section.more}")
        yield ""


def _row_line(snapshot: Snapshot, row: Row, lead_width: int) -> str:
    parts = [styled(one_line(row.lead).ljust(lead_width), fg="cyan")] if lead_width else []
    if row.step and row.grade:
        sign = styled(GRADE_GLYPHS[row.grade], fg=_COLOURS[row.grade])
        parts.append(f"{sign} {node_line(snapshot, snapshot[row.step])}")
    if row.text:
        parts.append(one_line(f"{row.path}:{row.text}" if row.path else row.text, 10_000))
    if row.note:
        parts.append(dim(one_line(row.note)))
    return "  " + "  ".join(parts)


def graded_lines(snapshot: Snapshot, step: Graded) -> Iterator[str]:
    grade = styled(f"{GRADE_GLYPHS[step.grade]} {step.grade:7}", fg=_COLOURS.get(step.grade))
    yield f"{grade}  {node_line(snapshot, snapshot[step.id])}"
    for reason, via in zip(step.reasons, step.vias, strict=True):
        if reason.adds_to_grade:
            inherited = f" (via {snapshot.short_name(via)})" if via else ""
            yield f"{'':26}{dim(one_line(reason.detail + inherited))}"


def _blame_lines(snapshot: Snapshot, found: Blame) -> Iterator[str]:
    text = "" if found.text is None else f"  {one_line(found.text)}"
    yield styled(one_line(found.place), bold=True) + text
    if not found.steps:
        yield "No recorded step wrote it. A path is taken whole, from the project's root."
    for step in found.steps:
        yield node_line(snapshot, snapshot[step.id])
        if step.detail:
            yield f"{'':15}{dim(one_line(step.detail))}"
