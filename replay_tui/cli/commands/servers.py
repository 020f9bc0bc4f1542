"""`mcp` and `serve`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import click

from replay_tui.api.errors import ReplayError, how_to_install
from replay_tui.cli.invocation import Command, Invocation


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        cause = f"This needs the extra `server`, and {error.name} is missing"
        raise ReplayError(f"{cause}. {how_to_install('server')}", "server.not_installed") from None


@click.command(cls=Command)
@click.pass_obj
def mcp(invocation: Invocation) -> None:
    """Let agents query the history, over MCP on stdio."""
    with _needing_the_extra():
        from replay_tui.server.mcp import server_for

    server_for(invocation.project()).run()


@click.command(cls=Command)
@click.option(
    "--port", default=0, type=click.IntRange(0, 65535), metavar="N", help="By default, a free one."
)
@click.pass_obj
def serve(invocation: Invocation, port: int) -> None:
    """Serve replay and adoption over HTTP, to this machine only."""
    with _needing_the_extra():
        from replay_tui.server.http import LoopServer

    server = LoopServer(invocation.project(), port)
    click.echo(json.dumps({"url": server.url, "token": server.token}))
    server.run()
