"""`conversation`."""

from collections.abc import Iterator

import click

from replay_tui.api.results.conversation import Conversation, Turn
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.cli.invocation import Command, Invocation, markdown_option
from replay_tui.cli.output import dim, indented, node_text, styled, warn_if_evidence_is_lost


@click.command(cls=Command)
@click.argument("run", metavar="RUN")
@markdown_option
@click.pass_obj
def conversation(invocation: Invocation, run: str, layout: str | None) -> None:
    """Print a run's prompts, answers and calls."""
    project = invocation.project()
    snapshot = project.snapshot()
    read = snapshot.conversation(run)
    warn_if_evidence_is_lost(project)
    invocation.respond(
        read.to_json(), lambda: [read.to_markdown().rstrip()] if layout else _lines(snapshot, read)
    )


def _lines(snapshot: Snapshot, read: Conversation) -> Iterator[str]:
    yield styled(one_line(read.run.title), bold=True)
    yield dim(one_line(" · ".join(read.run.facts()), 1000))
    for turn in read.turns:
        yield from _turn_lines(snapshot, turn)


def _turn_lines(snapshot: Snapshot, turn: Turn) -> Iterator[str]:
    if turn.prompt is not None:
        yield styled("\n› " + " · ".join(["Prompt", *turn.facts()]), fg="blue", bold=True)
        yield from indented(turn.prompt)
    for index, (node, text) in enumerate(turn.steps):
        if not node.is_action:
            yield styled("\n‹ Answer", bold=True)
            yield from indented(text)
            continue
        if text or not index:
            yield ""
        yield from map(dim, indented(text))
        yield f"{node_text(node)}  {dim(one_line(snapshot.short_name(node.id)))}"
