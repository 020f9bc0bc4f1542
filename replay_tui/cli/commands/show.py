"""`show`: the store at a glance, or one node and what lies downstream of it."""

from collections.abc import Iterable, Iterator

import click

from replay_tui.api.project import Project, store_of
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, node_line, node_text, styled
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import short_name
from replay_tui.core.graph.runs import run_fact
from replay_tui.history.outline import Outline
from replay_tui.history.rows import Row, rows_from
from replay_tui.history.views import NodeView, Overview, facts_of

_DEEPEST_INDENT = 20


@click.command(cls=Command)
@click.argument("name", required=False, metavar="[ID]")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["tree", "list"]),
    help="Draw every node, or all from ID on, as a tree or as one line a node.",
)
@click.pass_obj
def show(invocation: Invocation, name: str | None, layout: str | None) -> None:
    """Show the recent steps, or one node and what is downstream of it."""
    project = invocation.project()
    graph = store_of(project).graph()
    if name is None:
        overview = project.overview()
        invocation.respond(overview.to_json(), lambda: _whole(project, graph, overview, layout))
    else:
        view = project.show(name)
        invocation.respond(view.to_json(), lambda: _one(graph, view, layout))


def _whole(project: Project, graph: Graph, overview: Overview, layout: str | None) -> Iterator[str]:
    if layout == "list":
        yield from (node_line(graph, node) for node in project.nodes())
    elif layout == "tree":
        yield from _tree(graph, Outline(graph))
    elif not overview.recent:
        yield "No steps yet. `replay-tui import` reads this project's transcripts."
    else:
        counts = overview.summary
        totals = [count_of(counts.steps, "step"), count_of(counts.fixes, "fix", "fixes")]
        yield styled(" · ".join([*totals, count_of(counts.edges, "edge")]), bold=True)
        yield from (node_line(graph, node) for node in overview.recent)


def _one(graph: Graph, view: NodeView, layout: str | None) -> Iterator[str]:
    node = view.node
    if layout == "list":
        yield from (node_line(graph, graph[node_id]) for node_id in (node.id, *view.downstream))
        return
    if layout is None:
        yield node_text(node)
        for name, value in facts_of(graph, node):
            yield f"  {dim(one_line(name).ljust(9))} {one_line(value, 600)}"
        for name in ("previous", "retries", "fixes", "impacts"):
            if related := view.relations[name]:
                yield styled(f"\n{name.capitalize()} ({len(related)})", bold=True)
                yield from (node_line(graph, other) for other in related)
        if not view.downstream:
            return
        yield styled(f"\nDownstream ({len(view.downstream)})", bold=True)
    yield from _tree(graph, rows_from(graph, node.id))


def _tree(graph: Graph, rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        indent = "  " * min(row.depth, _DEEPEST_INDENT)
        if row.kind == "run":
            title = run_fact(graph, row.id, "title") or row.id
            yield styled(one_line(title), bold=True)
        elif row.kind == "branch":
            yield indent + dim("├ branch")
        elif row.kind == "reference":
            yield indent + dim(f"→ {one_line(graph[row.id].label)}")
        else:
            yield f"{indent}{node_text(graph[row.id])}  {dim(one_line(short_name(graph, row.id)))}"
