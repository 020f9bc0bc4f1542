"""`block`: extracting and replaying."""

from collections.abc import Iterator
from typing import Any

import click

from replay_tui.api.blocks import Extracted
from replay_tui.api.results.blocks import Replayed
from replay_tui.api.text import count_of, one_line
from replay_tui.cli.invocation import PATH, Group, Invocation
from replay_tui.cli.output import warn

_MOST_LISTED = 20


@click.group(cls=Group, no_args_is_help=False)
def block() -> None:
    """Carry a graph as PG-JSONL, and rebuild it here or in Neo4j."""


@block.command()
@click.option("--out", required=True, type=PATH, metavar="FILE", help="Where to write the block.")
@click.option("--run", help="Only this run, with its sub-agents and fixes.")
@click.option("--with-evidence", is_flag=True, help="Also prompts, diffs, outputs and raw records.")
@click.option("--from", "from_uri", metavar="URI", help="Read from Neo4j, not from the store.")
@click.option("--source", metavar="NAME", help="The source to read there, or the name to give.")
@click.option("--bridge-to", metavar="NAME", help="Only the edges between --source and this one.")
@click.option("--id-property", metavar="NAME", help="The property that holds a node's id there.")
@click.pass_obj
def extract(invocation: Invocation, /, out: str, **options: Any) -> None:
    """Write a block, from the store or from Neo4j."""
    done = invocation.project().blocks.extract(out, **options)
    for problem in _id_problems(done):
        warn(problem)
    lines = list(map(one_line, _extracted_lines(done, options["bridge_to"], out)))
    invocation.respond(done.to_json(), lambda: lines, out=out)


def _extracted_lines(done: Extracted, bridge_to: str | None, out: str) -> Iterator[str]:
    edges = count_of(done.edges, "edge")
    what = (
        f"{count_of(done.nodes, 'node')} and {edges} of {done.source}"
        if bridge_to is None
        else f"{edges} between {done.source} and {bridge_to}"
    )
    where = f", from the database {done.database}," if done.database else ""
    yield f"Wrote {what}{where} to {out}."
    for other, count in done.bridges.items():
        yield f"Not in it: {count_of(count, 'edge')} to or from {other}. See --bridge-to."


def _id_problems(done: Extracted) -> Iterator[str]:
    if coverage := done.stable_id_coverage:
        if without := coverage.total - coverage.present:
            yield (
                f"Left out: {count_of(without, 'node')} with no id in {coverage.property} or "
                "stableId. --id-property names another property."
            )
        if coverage.distinct < coverage.present:
            yield (
                f"{coverage.present} nodes have only {count_of(coverage.distinct, 'distinct id')} "
                f"in {coverage.property}. A replay merges those that share one."
            )
    if done.skipped_edges:
        yield f"Left out: {count_of(done.skipped_edges, 'edge')} with an end that has no id."


@block.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("--to", metavar="URI", help="Write to Neo4j, not to the store.")
@click.option("--graph-name", default="replay", metavar="NAME", help="Names the vector index.")
@click.option("--dry-run", is_flag=True, help="Only check and count. Write nothing.")
@click.pass_obj
def replay(invocation: Invocation, /, paths: tuple[str, ...], **options: Any) -> None:
    """Replay blocks, or a manifest of them, in order."""
    done = invocation.project().blocks.replay(*paths, **options)
    if done.left_alone:
        warn(
            f"Left alone: {count_of(len(done.left_alone), 'node')}, such as {done.left_alone[0]}. "
            "The store has another with that id, or has forgotten its run."
        )
    invocation.respond(done.to_json(), lambda: _replayed_lines(done, options["dry_run"]))


def _replayed_lines(done: Replayed, is_dry: bool) -> Iterator[str]:
    counts = f"{count_of(done.nodes_merged, 'node')} and {count_of(done.edges_merged, 'edge')}"
    where = f" into the database {done.database}" if done.database else ""
    yield one_line(f"{'Would merge' if is_dry else 'Merged'} {counts}{where}.")
    if done.dangling_refs:
        yield f"Skipped {count_of(len(done.dangling_refs), 'edge')} with a missing end:"
    for edge in done.dangling_refs[:_MOST_LISTED]:
        ends = f"{edge['fromRef']['id']} -{edge['edgeType']}-> {edge['toRef']['id']}"
        yield "  " + one_line(f"{ends} (missing: {edge['missingEndpoint']})", 400)
    if done.indexes_built:
        yield one_line(f"Indexes: {', '.join(done.indexes_built)}")
