"""`digest`."""

from collections.abc import Iterator

import click
from rich.cells import cell_len

from replay_tui.api.glyphs import CONCERN_GLYPHS
from replay_tui.api.results.digest import BranchWork, Digest
from replay_tui.api.text import count_of, dollars, one_line
from replay_tui.cli.invocation import Command, Invocation, markdown_option
from replay_tui.cli.output import dim, styled, terminal_width
from replay_tui.cli.render.columns import fitted

_MOST_BRANCHES = 10
_WIDEST_BRANCH = 36


@click.command(cls=Command)
@click.option(
    "--since", metavar="TIME", default="7d", help="From then, or that long ago. [default: 7d]"
)
@click.option("--until", metavar="TIME", help="Up to this time, or to the end of this day.")
@markdown_option
@click.pass_obj
def digest(invocation: Invocation, since: str, until: str | None, layout: str | None) -> None:
    """Sum up recent work: its cost, and what needs a look."""
    made = invocation.project().digest(since=since, until=until)
    invocation.respond(
        made.to_json(), lambda: [made.to_markdown().rstrip()] if layout else _lines(made)
    )


def _lines(made: Digest) -> Iterator[str]:
    width = terminal_width()
    yield f"{styled(made.span, bold=True)} · {' · '.join(made.facts())}"
    if made.branches:
        yield styled("\nBy branch", bold=True)
        yield from _branch_lines(made.branches, width)
    if made.attention:
        yield styled("\nNeeds a look", bold=True)
        for concern in made.attention:
            yield f"  {CONCERN_GLYPHS[concern.kind]} {one_line(concern.title, width - 4)}"
            yield dim(f"    {one_line(f'{concern.step}  {concern.reason}', width - 4)}")
        more = f"{made.more_attention:,} more are not listed. " if made.more_attention else ""
        yield dim(f"{more}`replay-tui show {made.attention[0].step}` shows a step.")
    for note in made.notes:
        yield dim(f"\n{one_line(note, 600)}")


def _branch_lines(branches: tuple[BranchWork, ...], width: int) -> Iterator[str]:
    shown, rest = branches[:_MOST_BRANCHES], branches[_MOST_BRANCHES:]
    name_width = min(max(cell_len(one_line(work.name)) for work in shown), _WIDEST_BRANCH)
    for work in shown:
        runs, cost = count_of(len(work.runs), "run"), dollars(work.total.cost_usd)
        figures = f"  {fitted(one_line(work.name), name_width)}  {runs:>8}  {cost:>7}  "
        yield figures + dim(one_line("; ".join(work.titles), max(width - cell_len(figures), 20)))
    if rest:
        yield dim(f"  and {len(rest):,} more: `replay-tui runs --by branch` lists them all.")
