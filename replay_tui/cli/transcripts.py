"""`import` and `runs`."""

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.project import store_of
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import dim, styled, warn
from replay_tui.core.graph import Graph
from replay_tui.core.naming import short_run_name
from replay_tui.core.runs import RunSummary
from replay_tui.core.text import count_of, one_line, printable

if TYPE_CHECKING:
    from replay_tui.importers.importing import ImportReport

_MOST_WARNINGS_SHOWN = 20


@click.command("import", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True))
@click.option("--format", "format_name", metavar="NAME", help="Read only this format.")
@click.pass_obj
def import_(invocation: Invocation, paths: tuple[str, ...], format_name: str | None) -> None:
    """Import transcripts: files, folders or -. With no path, finds this project's."""
    progress = _show_progress if sys.stderr.isatty() else None
    report = invocation.project().import_transcripts(*paths, format=format_name, progress=progress)
    for warning in report.warnings[:_MOST_WARNINGS_SHOWN]:
        warn(f"{warning.file}:{warning.line}: {warning.message}")
    if len(report.warnings) > _MOST_WARNINGS_SHOWN:
        warn(f"{len(report.warnings) - _MOST_WARNINGS_SHOWN:,} more: --json lists them all.")
    invocation.respond(report.to_json(), lambda: _account(report, was_search=not paths))


def _show_progress(done: int, total: int) -> None:
    line = f"Importing: {done:,} of {total:,} files" if done < total else ""
    click.echo(f"\r\x1b[K{line}", nl=False, err=True)


def _account(report: "ImportReport", was_search: bool) -> Iterator[str]:
    from replay_tui.importers.discovery import searched_folders

    if was_search and not report.files:
        places = " or ".join(map(str, searched_folders(os.environ)))
        yield printable(f"No transcripts of this project are in {places}. Give a path to import.")
    else:
        yield report.sentence()
    if report.passed_over:
        yield f"Passed over {count_of(report.passed_over, 'file')} in no known format."


@click.command(cls=Command)
@click.pass_obj
def runs(invocation: Invocation) -> None:
    """List the runs, oldest first."""
    project = invocation.project()
    summaries = project.runs()
    fields = {"runs": [summary.to_json() for summary in summaries]}
    invocation.respond(fields, lambda: _run_lines(store_of(project).graph(), summaries))


def _run_lines(graph: Graph, summaries: list[RunSummary]) -> Iterator[str]:
    if not summaries:
        yield "No runs yet. `replay-tui import` reads this project's transcripts."
    for run in summaries:
        name = one_line(short_run_name(graph, run.id))
        title = ("sub-agent: " if run.parent else "") + one_line(run.title, 80)
        yield f"{styled(name.ljust(8), fg='cyan')}  {title}"
        yield f"{'':8}  {dim(one_line(' · '.join(run.facts())))}"
