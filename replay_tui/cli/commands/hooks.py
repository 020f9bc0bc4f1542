"""`setup` and `hook`."""

from collections.abc import Iterator

import click

from replay_tui.api.hook import AGENT_NAMES
from replay_tui.api.results.setup import Setup
from replay_tui.api.text import count_of, printable
from replay_tui.cli.hook import run_hook
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import diff_line, styled


@click.command(cls=Command)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(AGENT_NAMES),
    help="Only this agent. It may be repeated.",
)
@click.option("--remove", is_flag=True, help="Remove what setup added.")
@click.option("--yes", is_flag=True, help="Do it. Without this, only show the changes.")
@click.pass_obj
def setup(invocation: Invocation, agents: tuple[str, ...], remove: bool, yes: bool) -> None:
    """Turn on import, guards and MCP for this project's agents."""
    result = invocation.project().setup(*agents, remove=remove, confirm=yes)
    invocation.respond(result.to_json(), lambda: _setup_lines(result, remove))


def _setup_lines(result: Setup, remove: bool) -> Iterator[str]:
    for change in result.changes:
        yield styled(f"{change.action.capitalize()} {change.path}", bold=True)
        yield from map(diff_line, change.diff.split("\n")[2:])
        yield ""
    files = count_of(len(result.changes), "file")
    if not result.changes:
        yield "There is nothing to remove." if remove else "It is set up already."
    elif result.done:
        yield f"Changed {files}." + (
            "" if remove else " `replay-tui setup --remove --yes` undoes it."
        )
    else:
        yield f"Nothing was changed. Add --yes to change {files}."
    if result.notes:
        yield "\nLeft for you:"
        yield from (printable(f"  {note}") for note in result.notes)


@click.command(cls=Command)
@click.option(
    "--agent", required=True, type=click.Choice(AGENT_NAMES), help="The agent that sends it."
)
@click.pass_obj
def hook(invocation: Invocation, agent: str) -> None:
    """Answer an agent's hook event by the adopted guards. It always exits 0."""
    # This is for the help and for completion: `main` usually goes straight to `run_hook`.
    run_hook(["--agent", agent, *(["--root", invocation.root] if invocation.root else [])])
