"""`triage`."""

from collections.abc import Iterator, Sequence

import click

from replay_tui.api.errors import InputError
from replay_tui.api.results.impact import (
    DEFAULT_LIMIT,
    GRADES,
    VERDICTS,
    Grade,
    Triage,
    TriageVerdict,
)
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line
from replay_tui.cli.commands.impact import graded_lines
from replay_tui.cli.commands.suggestions import DECISIONS, decide, list_suggestions
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, node_line, node_text, styled


@click.command(cls=Command)
@click.argument("fix", required=False, metavar="[FIX]")
@click.argument("steps", nargs=-1, metavar="[STEP]...")
@click.option("--keep", is_flag=True, help="The steps are still right.")
@click.option("--redo", is_flag=True, help="They must be done again. They stay open.")
@click.option("--done", is_flag=True, help="They have been done again.")
@click.option("--dismiss", is_flag=True, help="They have nothing to do with the fix.")
@click.option("--undo", is_flag=True, help="Undo their verdicts; with no step, the latest.")
@click.option(
    "--grade", type=click.Choice(GRADES), help="Judge this grade's steps that have no verdict."
)
@click.option("--note", default="", help="Why.")
@click.option("--format", "layout", type=click.Choice(["markdown"]), help="Print a brief.")
@click.option(
    "--suggest",
    is_flag=True,
    help="List the commits that look like fixes of steps. Give a RANGE instead of FIX, or none.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help=f"Stop at this many suggestions. Without a RANGE, the default is {DEFAULT_LIMIT}.",
)
@click.option("--record", is_flag=True, help="With --suggest COMMIT: record it as a fix.")
@click.pass_obj
def triage(
    invocation: Invocation,
    /,
    fix: str | None,
    steps: tuple[str, ...],
    grade: Grade | None,
    note: str,
    layout: str | None,
    suggest: bool,
    limit: int | None,
    **flags: bool,
) -> None:
    """Work through the steps that a fix impacts.

    With no FIX, list the fixes. With a FIX, list its steps, or record a verdict on some of them.

    --suggest lists the commits that look like fixes. `--suggest COMMIT` takes --record, --dismiss,
    or --undo to undo a dismissal.
    """
    actions = [action for action in (*VERDICTS, "record", "undo") if flags[action]]
    is_recording = bool(steps or actions or grade or note)
    if suggest:
        if steps or grade or note or layout or len(actions) > 1 or set(actions) - set(DECISIONS):
            raise InputError(
                "--suggest takes one range, and one of --record, --dismiss and --undo."
            )
        if actions:
            decide(invocation, fix, actions[0])
        else:
            list_suggestions(invocation, fix, limit)
    elif flags["record"] or limit:
        raise InputError("--record and --limit go with --suggest.")
    elif fix is None:
        if is_recording or layout:
            raise InputError("Name a fix. `replay-tui triage` lists them.")
        _list_fixes(invocation)
    elif is_recording:
        if len(actions) != 1 or (flags["undo"] and grade):
            raise InputError("Give one of --keep, --redo, --done, --dismiss and --undo.")
        verdict = next((verdict for verdict in VERDICTS if flags[verdict]), None)
        _record(invocation, fix, verdict, steps, grade, note)
    else:
        _show_list(invocation, fix, as_brief=bool(layout))


def _list_fixes(invocation: Invocation) -> None:
    project = invocation.project()
    every = project.triage.all()
    invocation.respond(
        {"fixes": [one.progress() for one in every]}, lambda: _fix_lines(project.snapshot(), every)
    )


def _show_list(invocation: Invocation, fix: str, *, as_brief: bool) -> None:
    project = invocation.project()
    one = project.triage.show(fix)
    if as_brief:
        brief = project.triage.brief(fix)
        invocation.respond(one.to_json() | {"markdown": brief}, lambda: [brief])
    else:
        invocation.respond(one.to_json(), lambda: _item_lines(project.snapshot(), one))


def _record(
    invocation: Invocation,
    fix: str,
    verdict: TriageVerdict | None,
    steps: tuple[str, ...],
    grade: Grade | None,
    note: str,
) -> None:
    """Record a verdict on some steps or, with None, undo theirs."""
    lists = invocation.project().triage
    before = lists.show(fix)
    if verdict is None:
        verb, events = "Undid", lists.undo(fix, steps)
    else:
        verb, events = "Recorded", lists.record(fix, verdict, steps, grade=grade, note=note)
    after = lists.show(fix)
    said = f"{verb} {count_of(len(events), 'verdict')}. {_growth(before, after)}{_left(after)}."
    invocation.respond(after.to_json() | {"events": [e.to_json() for e in events]}, lambda: [said])


def _growth(before: Triage, after: Triage) -> str:
    more = len(after.items) - len(before.items)
    verb = "joined" if more > 0 else "left"
    return f"{count_of(abs(more), 'step')} {verb} the list. " if more else ""


def _left(one: Triage) -> str:
    return f"{one.open} of {len(one.items)} to do" if one.open else "Settled"


def _fix_lines(snapshot: Snapshot, every: Sequence[Triage]) -> Iterator[str]:
    if not every:
        yield "No fixes yet. `replay-tui fix STEP LABEL` records one."
        yield "`replay-tui triage --suggest` finds commits that look like fixes."
    for one in every:
        yield f"{node_line(snapshot, one.fix)}  {dim(_left(one))}"


def _item_lines(snapshot: Snapshot, one: Triage) -> Iterator[str]:
    yield f"{node_text(one.fix)}  {dim(_left(one))}"
    groups = one.groups
    for title, items in (
        ("In the working tree", groups.in_tree + groups.later),
        ("Out of it: editing files will not undo these", groups.escaped),
    ):
        if items:
            yield styled(f"\n{title}", bold=True)
        for item in items:
            first, *reasons = graded_lines(snapshot, item.step)
            yield f"{item.standing:8} {first}"
            yield from (f"{'':9}{line}" for line in reasons)
            if item.note:
                yield f"{'':35}{one_line(item.note)}"
