"""`runs` and `diff`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.glyphs import RELATION_GLYPHS, glyph_of
from replay_tui.api.results.history import SPENDING_GROUPINGS, Spending
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, styled
from replay_tui.cli.render.columns import Columns
from replay_tui.cli.render.spending import group_lines, run_lines

if TYPE_CHECKING:
    from replay_tui.api.results.evidence import Alignment


@click.command(cls=Command)
@click.option("--since", metavar="TIME", help="From this time on, or from this long ago, as in 7d.")
@click.option("--until", metavar="TIME", help="Up to this time, or to the end of this day.")
@click.option("--branch", metavar="NAME", help="On this branch, or on those like 'fix/*'.")
@click.option("--agent", metavar="NAME", help="By this agent. A part of its name is enough.")
@click.option("--run", metavar="RUN", help="Only this run and its sub-agents.")
@click.option("--by", type=click.Choice(SPENDING_GROUPINGS), help="Add up usage in groups.")
@click.pass_obj
def runs(invocation: Invocation, /, run: str | None, **choices: str | None) -> None:
    """List the runs, oldest first, with their estimated cost."""
    snapshot = invocation.project().snapshot()
    spending = snapshot.spending(runs=None if run is None else [run], **choices)
    if invocation.json:
        spending = snapshot.with_commits(spending)
    invocation.respond(spending.to_json(), lambda: _spending_lines(snapshot, spending))


def _spending_lines(snapshot: Snapshot, spending: Spending) -> Iterable[str]:
    if spending.runs:
        return (group_lines if spending.by else run_lines)(snapshot, spending)
    if snapshot.runs():
        return ["No run matches."]
    return ["No runs yet. `replay-tui import` reads this project's transcripts."]


@click.command(cls=Command)
@click.argument("left", metavar="RUN")
@click.argument("right", metavar="RUN")
@click.pass_obj
def diff(invocation: Invocation, left: str, right: str) -> None:
    """Align two runs, and name the first step at which they part."""
    snapshot = invocation.project().snapshot()
    alignment = snapshot.diff(left, right)
    invocation.respond(alignment.to_json(), lambda: _diff_lines(snapshot, alignment))


def _diff_lines(snapshot: Snapshot, alignment: "Alignment") -> Iterator[str]:
    def title(run: str) -> str:
        return one_line(f"{snapshot.short_run_name(run)} {snapshot.summary(run).title}")

    def cell(node_id: str | None) -> str:
        if node_id is None:
            return ""
        step = snapshot[node_id]
        return f"{snapshot.number(node_id):>3} {glyph_of(step)} {one_line(step.label)}"

    columns = Columns()
    yield styled(snapshot.parting_sentence(alignment), bold=True)
    yield ""
    yield styled(columns.row(title(alignment.left), title(alignment.right)), bold=True)
    yield dim(columns.rule)
    for pair in alignment.pairs:
        line = columns.row(cell(pair.left), cell(pair.right), RELATION_GLYPHS[pair.relation])
        yield dim(line) if pair.relation == "same" else line
