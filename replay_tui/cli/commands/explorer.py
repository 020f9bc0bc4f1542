"""`ui` and `demo`."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from replay_tui.api.errors import InputError, ReplayError
from replay_tui.api.project import Project
from replay_tui.api.text import printable
from replay_tui.cli.invocation import PATH, Command, Invocation

if TYPE_CHECKING:
    from replay_tui.api.results.blame import Place
    from replay_tui.tui.opening import Opening


@click.command(cls=Command)
@click.argument("name", required=False, metavar="[ID|PATH[:LINE]]")
@click.option("--report", type=PATH, metavar="FILE", help="Open a saved replay report in Compare.")
@click.option(
    "--config", type=PATH, metavar="FILE", help="Replay a candidate and open it in Compare."
)
@click.pass_obj
def ui(invocation: Invocation, name: str | None, report: str | None, config: str | None) -> None:
    """Open the explorer, on a node or on a line of a file if given."""
    from replay_tui.api.results.loop import ReplayRequest, Report
    from replay_tui.tui.opening import Opening

    if report and config:
        raise InputError("Give --report or --config, not both.")
    project = invocation.project()
    node_id, place = (None, None) if name is None else _node_or_place(project, name)
    opening = Opening(
        node_id=node_id,
        place=place,
        report=None if report is None else Report.load(report),
        request=None if config is None else ReplayRequest.load(config),
        screen="compare" if report or config else "code" if place else "history",
    )
    _require_terminal(invocation)
    _explore(project, opening)


@click.command(cls=Command)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Only write it, here.")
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


def _node_or_place(project: Project, name: str) -> "tuple[str, None] | tuple[None, Place]":
    """Read a name as a node's or, if there is no such node, as a file's."""
    try:
        return project.show(name).node.id, None
    except InputError as error:
        if name.strip() and (place := project.snapshot().find_place(name, Path.cwd())):
            return None, place
        raise InputError(f"{error.message} Nor is it a file here.", error.code) from error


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
