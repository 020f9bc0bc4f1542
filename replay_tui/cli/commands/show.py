"""`show`: the store at a glance, one node and what lies downstream of it, or a commit."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.nodes import NodeView, Overview
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line, printable
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import diff_line, dim, indented, node_line, node_text, styled, warn
from replay_tui.cli.render.commits import commit_lines, link_lines

if TYPE_CHECKING:
    from replay_tui.api.results.commits import CommitLink
    from replay_tui.api.results.history import Row

_DEEPEST_INDENT = 20
_MOST_LINES_OF_CONTEXT = 20


@click.command(cls=Command)
@click.argument("name", required=False, metavar="[ID|COMMIT]")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["tree", "list"]),
    help="Print every step and fix, or all from ID on, as a tree or a list.",
)
@click.pass_obj
def show(invocation: Invocation, name: str | None, layout: str | None) -> None:
    """Show the recent steps, one step, or what led to a commit."""
    snapshot = invocation.project().snapshot()
    if name is None:
        overview = snapshot.overview()
        invocation.respond(overview.to_json(), lambda: _overview_lines(snapshot, overview, layout))
    elif snapshot.names_a_commit(name):
        commit = snapshot.show_commit(name)
        invocation.respond(commit.to_json(), lambda: commit_lines(snapshot, commit))
    else:
        _show_node(invocation, snapshot, snapshot.show(name), layout)


def _show_node(
    invocation: Invocation, snapshot: Snapshot, view: NodeView, layout: str | None
) -> None:
    links: list[CommitLink] = []
    try:
        if invocation.json or layout is None:
            links = snapshot.commits_of_step(view.node.id)
    except ReplayError as error:
        warn(f"Its commits are not known. {error.message}")
    fields = view.to_json() | {"commits": [link.to_json() for link in links]}
    invocation.respond(fields, lambda: _node_lines(snapshot, view, links, layout))


def _overview_lines(snapshot: Snapshot, overview: Overview, layout: str | None) -> Iterator[str]:
    if layout == "list":
        yield from (node_line(snapshot, node) for node in snapshot.nodes())
    elif layout == "tree":
        yield from _tree_lines(snapshot, snapshot.outline)
    elif not overview.recent:
        yield "No steps yet. `replay-tui import` reads this project's transcripts."
    else:
        counts = overview.summary
        totals = [count_of(counts.steps, "step"), count_of(counts.fixes, "fix", "fixes")]
        yield styled(" · ".join([*totals, count_of(counts.edges, "edge")]), bold=True)
        yield from (node_line(snapshot, node) for node in overview.recent)


def _node_lines(
    snapshot: Snapshot, view: NodeView, links: list["CommitLink"], layout: str | None
) -> Iterator[str]:
    node = view.node
    if layout == "list":
        yield from (
            node_line(snapshot, snapshot[node_id]) for node_id in (node.id, *view.downstream)
        )
        return
    if layout is None:
        yield node_text(node)
        for name, value in snapshot.facts_of(node):
            yield f"  {dim(one_line(name).ljust(9))} {one_line(value, 600)}"
        yield from _context_lines(view)
        yield from link_lines(links)
        for name in ("previous", "retries", "fixes", "impacts"):
            if related := view.relations[name]:
                yield styled(f"\n{name.capitalize()} ({len(related)})", bold=True)
                yield from (node_line(snapshot, other) for other in related)
        if not view.downstream:
            return
        yield styled(f"\nDownstream ({len(view.downstream)})", bold=True)
    yield from _tree_lines(snapshot, snapshot.rows_from(node.id))


def _context_lines(view: NodeView) -> Iterator[str]:
    context = view.context
    own = "" if context.text == view.node.label else context.text
    for title, text in (("Prompt", context.prompt), ("Why it was done", context.reason)):
        if lines := indented(text):
            yield styled(f"\n{title}", bold=True)
            yield from lines[:_MOST_LINES_OF_CONTEXT]
            if hidden := len(lines[_MOST_LINES_OF_CONTEXT:]):
                yield dim(f"    … {count_of(hidden, 'more line')}: `conversation` has them all")
    if own:
        yield styled("\nBrief" if view.node.is_action else "\nText", bold=True)
        yield from indented(own)
    if context.diff:
        yield styled("\nDiff", bold=True)
        for line in printable(context.diff).split("\n"):
            yield diff_line(line, indent="    ")


def _tree_lines(snapshot: Snapshot, rows: Iterable["Row"]) -> Iterator[str]:
    for row in rows:
        indent = "  " * min(row.depth, _DEEPEST_INDENT)
        if row.kind == "run":
            title = snapshot.summary(row.id).title
            yield styled(one_line(title), bold=True)
        elif row.kind == "branch":
            yield indent + dim("├ branch")
        elif row.kind == "reference":
            yield indent + dim(f"→ {one_line(snapshot[row.id].label)}")
        else:
            name = dim(one_line(snapshot.short_name(row.id)))
            yield f"{indent}{node_text(snapshot[row.id])}  {name}"
