"""`rescue`."""

import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from replay_tui.api.errors import ReplayError
from replay_tui.api.project import root_around
from replay_tui.api.results.rescue import Rescued, how_to_apply
from replay_tui.api.text import MARK, one_line, printable
from replay_tui.cli.invocation import PATH, Command, Invocation
from replay_tui.cli.output import dim, echo_patch, styled, warn


@click.command(cls=Command)
@click.argument(
    "path", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--config", type=PATH, metavar="FILE", help="The settings. By default, nova.config.yml."
)
@click.option("--model", metavar="PROVIDER:NAME", help="openai:NAME or anthropic:NAME.")
@click.option(
    "--max-iters", "max_iterations", type=int, metavar="N", help="The most attempts. [default: 6]"
)
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="For the whole rescue. [default: 1200]"
)
@click.option("--allow-test-edits", is_flag=True, default=None, help="Let it change the tests too.")
@click.option("--no-sandbox", is_flag=True, help="Run the model's code without bubblewrap.")
@click.option("--patch", metavar="RUN", help="Only print the partial repair that a rescue kept.")
@click.pass_obj
def rescue(
    invocation: Invocation,
    /,
    path: Path | None,
    no_sandbox: bool,
    patch: str | None,
    **options: Any,
) -> None:
    """Have a model repair failing Python tests, on a new branch."""
    if path is not None and invocation.root is None:
        invocation.root = str(root_around(path))
    if patch is not None:
        _print_partial_repair(invocation, patch)
        return
    # SIGTERM must remove the worktree, as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = invocation.project().rescue(
            path, sandbox=not no_sandbox, progress=_show_progress, **options
        )
    finally:
        signal.signal(signal.SIGTERM, before)
    if result.is_green:
        invocation.respond(result.to_json(), lambda: _lines(result))
        return
    if not invocation.json:
        if result.partial_patch:
            click.echo(f"A partial repair was kept. {one_line(result.partial_summary)}")
            click.echo(how_to_apply(result.run))
        click.echo(_how_to_open(result))
    invocation.fail(ReplayError(result.reason, f"rescue.{result.outcome}"), **result.to_json())


def _print_partial_repair(invocation: Invocation, run: str) -> None:
    patch = invocation.project().snapshot().partial_repair(run)
    if MARK in patch:
        warn(f"A secret in the patch was replaced with {MARK}. Put it back before you apply it.")
    if not invocation.json:
        echo_patch(patch)
    invocation.respond({"patch": patch}, list)


def _show_progress(line: str) -> None:
    click.echo(dim(one_line(line)), err=True)


def _lines(result: Rescued) -> Iterator[str]:
    yield styled(one_line(result.reason), bold=True)
    if result.branch:
        yield printable(result.diff_summary)
        yield f"Review it with: git show {result.branch}"
    yield _how_to_open(result)


def _how_to_open(result: Rescued) -> str:
    return f"Open the run with: replay-tui ui {result.run[:8]}:1"
