"""`runs` and `diff`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.project import store_of
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, styled
from replay_tui.cli.render.columns import Columns
from replay_tui.core.base.text import one_line
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import short_run_name
from replay_tui.core.graph.runs import run_fact
from replay_tui.history.run_summary import RunSummary
from replay_tui.history.views import glyph_of

if TYPE_CHECKING:
    from replay_tui.history.run_diff import Alignment


@click.command(cls=Command)
@click.pass_obj
def runs(invocation: Invocation) -> None:
    """List the runs, oldest first."""
    project = invocation.project()
    summaries = project.runs()
    fields = {"runs": [summary.to_json() for summary in summaries]}
    invocation.respond(fields, lambda: _run_lines(store_of(project).graph(), summaries))


def _run_lines(graph: Graph, summaries: list[RunSummary]) -> Iterator[str]:
    if not summaries:
        yield "No runs yet. `replay-tui import` reads this project's transcripts."
    for run in summaries:
        name = one_line(short_run_name(graph, run.id))
        title = (run.relation and f"{run.relation}: ") + one_line(run.title, 80)
        yield f"{styled(name.ljust(8), fg='cyan')}  {title}"
        yield f"{'':8}  {dim(one_line(' · '.join(run.facts())))}"


@click.command(cls=Command)
@click.argument("left", metavar="RUN")
@click.argument("right", metavar="RUN")
@click.pass_obj
def diff(invocation: Invocation, left: str, right: str) -> None:
    """Align two runs, and name the first step at which they part."""
    project = invocation.project()
    alignment = project.diff(left, right)
    graph = store_of(project).graph()
    invocation.respond(alignment.to_json(), lambda: _diff_lines(graph, alignment))


def _diff_lines(graph: Graph, alignment: "Alignment") -> Iterator[str]:
    from replay_tui.history.run_diff import SIGNS, parting_sentence

    def title(run: str) -> str:
        return one_line(f"{short_run_name(graph, run)} {run_fact(graph, run, 'title')}")

    def cell(node_id: str | None) -> str:
        if node_id is None:
            return ""
        step = graph[node_id]
        return f"{graph.number(node_id):>3} {glyph_of(step)} {one_line(step.label)}"

    columns = Columns()
    yield styled(parting_sentence(graph, alignment), bold=True)
    yield ""
    yield styled(columns.row(title(alignment.left), title(alignment.right)), bold=True)
    yield dim(columns.rule)
    for pair in alignment.pairs:
        line = columns.row(cell(pair.left), cell(pair.right), SIGNS[pair.relation])
        yield dim(line) if pair.relation == "same" else line
