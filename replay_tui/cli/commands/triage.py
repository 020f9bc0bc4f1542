"""`triage`."""

from collections.abc import Iterator, Sequence

import click

from replay_tui.api.errors import InputError
from replay_tui.api.results.impact import DEFAULT_LIMIT, GRADES, VERDICTS, Grade, Triage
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
@click.option("--undo", is_flag=True, help="Take their verdicts back; with no step, the latest.")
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
    undo: bool,
    grade: Grade | None,
    note: str,
    layout: str | None,
    suggest: bool,
    limit: int | None,
    record: bool,
    **flags: bool,
) -> None:
    """List the fixes or one fix's steps, record verdicts on them, or suggest fixes from git.

    `--suggest COMMIT` takes `--record`, `--dismiss`, or `--undo` to take a dismissal back.
    """
    project = invocation.project()
    lists = project.triage
    verdicts = [verdict for verdict in VERDICTS if flags[verdict]]
    is_recording = bool(steps or verdicts or undo or grade or note)
    if suggest:
        chosen = [*verdicts, *(["record"] if record else []), *(["undo"] if undo else [])]
        if steps or grade or note or layout or chosen not in ([], *([each] for each in DECISIONS)):
            raise InputError(
                "--suggest takes one range, and one of --record, --dismiss and --undo."
            )
        if chosen:
            decide(invocation, fix, chosen[0])
        else:
            list_suggestions(invocation, fix, limit)
    elif record or limit:
        raise InputError("--record and --limit go with --suggest.")
    elif fix is None:
        if is_recording or layout:
            raise InputError("Name a fix. `replay-tui triage` lists them.")
        every = lists.all()
        invocation.respond(
            {"fixes": [t.progress() for t in every]}, lambda: _fix_lines(project.snapshot(), every)
        )
    elif is_recording:
        if len(verdicts) + undo != 1 or (undo and grade):
            raise InputError("Give one of --keep, --redo, --done, --dismiss and --undo.")
        before = lists.show(fix)
        events = (
            lists.undo(fix, steps)
            if undo
            else lists.record(fix, verdicts[0], steps, grade=grade, note=note)
        )
        after = lists.show(fix)
        verb = "Took back" if undo else "Recorded"
        said = f"{verb} {count_of(len(events), 'verdict')}. {_growth(before, after)}{_left(after)}."
        invocation.respond(
            after.to_json() | {"events": [e.to_json() for e in events]}, lambda: [said]
        )
    elif layout:
        markdown = lists.brief(fix)
        invocation.respond(lists.show(fix).to_json() | {"markdown": markdown}, lambda: [markdown])
    else:
        one = lists.show(fix)
        invocation.respond(one.to_json(), lambda: _item_lines(project.snapshot(), one))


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
        ("Out of it: editing files will not take these back", groups.escaped),
    ):
        yield from [styled(f"\n{title}", bold=True)] if items else []
        for item in items:
            first, *reasons = graded_lines(snapshot, item.step)
            yield f"{item.standing:8} {first}"
            yield from (f"{'':9}{line}" for line in reasons)
            yield from [f"{'':35}{one_line(item.note)}"] if item.note else []
