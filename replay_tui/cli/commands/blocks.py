"""`block`: extracting and replaying."""

from collections.abc import Iterator
from typing import Any

import click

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
@click.pass_obj
def extract(invocation: Invocation, /, out: str, **options: Any) -> None:
    """Write the store, one run, or a source in Neo4j as a block."""
    done = invocation.project().blocks.extract(out, **options)
    counts = f"{count_of(done.nodes, 'node')} and {count_of(done.edges, 'edge')}"
    invocation.respond(
        done.to_json(), lambda: [one_line(f"Wrote {counts} of {done.source} to {out}.")]
    )


@block.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option("--to", metavar="URI", help="Write to Neo4j, not to the store.")
@click.option("--graph-name", default="replay", metavar="NAME", help="Names the vector index.")
@click.option("--dry-run", is_flag=True, help="Replay in memory only.")
@click.pass_obj
def replay(invocation: Invocation, /, paths: tuple[str, ...], **options: Any) -> None:
    """Replay blocks, or a manifest of them, in order."""
    done = invocation.project().blocks.replay(*paths, **options)
    if done.left_alone:
        warn(
            f"Left alone: {count_of(len(done.left_alone), 'node')}, such as {done.left_alone[0]}. "
            "The store has another with that id, or has forgotten its run."
        )
    invocation.respond(done.to_json(), lambda: _lines(done, options["dry_run"]))


def _lines(done: Replayed, is_dry: bool) -> Iterator[str]:
    counts = f"{count_of(done.nodes_merged, 'node')} and {count_of(done.edges_merged, 'edge')}"
    yield f"Merged {counts}{', in memory only' if is_dry else ''}."
    if done.dangling_refs:
        yield f"Skipped {count_of(len(done.dangling_refs), 'edge')} with a missing end:"
    for edge in done.dangling_refs[:_MOST_LISTED]:
        ends = f"{edge['fromRef']['id']} -{edge['edgeType']}-> {edge['toRef']['id']}"
        yield "  " + one_line(f"{ends} (missing: {edge['missingEndpoint']})", 400)
    if done.indexes_built:
        yield one_line(f"Indexes: {', '.join(done.indexes_built)}")
