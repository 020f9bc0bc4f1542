"""`runs` and `diff`."""

from collections.abc import Iterator

import click

from replay_tui.api.glyphs import RELATION_GLYPHS, glyph_of
from replay_tui.api.results.evidence import Alignment
from replay_tui.api.results.history import RunSummary
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, styled
from replay_tui.cli.render.columns import Columns


@click.command(cls=Command)
@click.pass_obj
def runs(invocation: Invocation) -> None:
    """List the runs, oldest first."""
    snapshot = invocation.project().snapshot()
    summaries = snapshot.runs()
    fields = {"runs": [summary.to_json() for summary in summaries]}
    invocation.respond(fields, lambda: _run_lines(snapshot, summaries))


def _run_lines(snapshot: Snapshot, summaries: list[RunSummary]) -> Iterator[str]:
    if not summaries:
        yield "No runs yet. `replay-tui import` reads this project's transcripts."
    for run in summaries:
        name = one_line(snapshot.short_run_name(run.id))
        title = (run.relation and f"{run.relation}: ") + one_line(run.title, 80)
        yield f"{styled(name.ljust(8), fg='cyan')}  {title}"
        yield f"{'':8}  {dim(one_line(' · '.join(run.facts())))}"


@click.command(cls=Command)
@click.argument("left", metavar="RUN")
@click.argument("right", metavar="RUN")
@click.pass_obj
def diff(invocation: Invocation, left: str, right: str) -> None:
    """Align two runs, and name the first step at which they part."""
    snapshot = invocation.project().snapshot()
    alignment = snapshot.diff(left, right)
    invocation.respond(alignment.to_json(), lambda: _diff_lines(snapshot, alignment))


def _diff_lines(snapshot: Snapshot, alignment: Alignment) -> Iterator[str]:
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
