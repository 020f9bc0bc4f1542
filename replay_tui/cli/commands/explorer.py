"""`ui` and `demo`."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from replay_tui.api.errors import InputError, ReplayError
from replay_tui.api.project import Project
from replay_tui.api.text import printable
from replay_tui.cli.invocation import PATH, Command, Invocation

if TYPE_CHECKING:
    from replay_tui.tui.opening import Opening


@click.command(cls=Command)
@click.argument("name", required=False, metavar="[ID|PATH[:LINE]|RANGE]")
@click.option("--report", type=PATH, metavar="FILE", help="Open a saved replay report in Compare.")
@click.option(
    "--config", type=PATH, metavar="FILE", help="Replay a candidate and open it in Compare."
)
@click.pass_obj
def ui(invocation: Invocation, name: str | None, report: str | None, config: str | None) -> None:
    """Open the explorer, at a step, a line, a commit or a range."""
    from replay_tui.api.results.loop import ReplayRequest, Report
    from replay_tui.tui.opening import Opening

    if report and config:
        raise InputError("Give --report or --config, not both.")
    project = invocation.project()
    named = Opening() if name is None else _opening_on(project, name)
    opening = replace(
        named,
        report=None if report is None else Report.load(report),
        request=None if config is None else ReplayRequest.load(config),
        screen="compare" if report or config else named.screen,
    )
    _require_terminal(invocation)
    _explore(project, opening)


@click.command(cls=Command)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write it to this folder, without opening it.",
)
@click.pass_obj
def demo(invocation: Invocation, out: Path | None) -> None:
    """Open a throwaway copy of the sample project."""
    from replay_tui.sample import write_sample

    if out is not None:
        root = write_sample(out).root
        said = printable(f"Wrote the sample project. Open it with: replay-tui --root {out}")
        invocation.respond({"root": str(root)}, lambda: [said])
        return
    from replay_tui.tui.opening import Opening

    _require_terminal(invocation)
    with tempfile.TemporaryDirectory(prefix="replay-tui-") as folder:
        _explore(write_sample(Path(folder, "shop")), Opening())


def _opening_on(project: Project, name: str) -> "Opening":
    """Find what a name means: a step or a fix, or else a file, or else a commit or a range."""
    from replay_tui.tui.opening import Opening

    try:
        return Opening(node_id=project.show(name).node.id)
    except InputError as error:
        snapshot = project.snapshot()
        if name.strip() and (place := snapshot.find_place(name, Path.cwd())):
            return Opening("code", place=place)
        if name.strip() and snapshot.names_a_range(name):
            return Opening("code", range=name)
        message = f"{error.message} Nor is it a file or a commit here."
        raise InputError(message, error.code) from error


def _require_terminal(invocation: Invocation) -> None:
    if invocation.json:
        raise InputError("The explorer has no JSON form. Try `replay-tui show --json`.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ReplayError("The explorer needs a terminal. `replay-tui show` prints the history.")


def _explore(project: Project, opening: "Opening") -> None:
    from replay_tui.tui.app import Explorer

    explorer = Explorer(project, opening)
    explorer.run()
    if explorer.return_code:
        raise click.exceptions.Exit(explorer.return_code)
