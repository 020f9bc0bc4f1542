"""`import` and `forget`."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

import click

from replay_tui.api.results.transcripts import ImportReport, TranscriptPlace
from replay_tui.api.text import count_of, one_line, printable
from replay_tui.api.transcripts import format_names
from replay_tui.cli.invocation import Command, Invocation
from replay_tui.cli.output import interrupted, report_error, warn

if TYPE_CHECKING:
    from replay_tui.api.results.forgetting import Forgotten


def _format_names(context: click.Context, option: click.Parameter, start: str) -> list[str]:
    return [name for name in format_names() if name.startswith(start)]


@click.command("import", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True))
@click.option(
    "--format",
    "format_name",
    metavar="NAME",
    shell_complete=_format_names,
    help="Read only this format.",
)
@click.option("--from-git", is_flag=True, help="Read the transcripts that Entire keeps in git.")
@click.option("--follow", is_flag=True, help="Keep importing as the agent writes, until Ctrl-C.")
@click.option(
    "--list",
    "only_list",
    is_flag=True,
    help="Show where it looks and what is there. Import nothing.",
)
@click.pass_obj
def import_(
    invocation: Invocation,
    paths: tuple[str, ...],
    format_name: str | None,
    from_git: bool,
    follow: bool,
    only_list: bool,
) -> None:
    """Import transcripts: files, folders or -. With no path, finds this project's."""
    project = invocation.project()
    look = partial(project.find_transcripts, format=format_name, from_git=from_git)
    if only_list:
        if paths or follow:
            raise click.UsageError("--list goes with neither a path nor --follow.")
        places = look()
        invocation.respond({"places": [p.to_json() for p in places]}, lambda: _place_lines(places))
        return
    if follow:
        rounds = project.follow_transcripts(*paths, format=format_name, from_git=from_git)
        report = _follow(invocation, rounds)
    else:
        progress = _show_progress if sys.stderr.isatty() else None
        report = project.import_transcripts(
            *paths, format=format_name, progress=progress, from_git=from_git
        )
        _show_warnings(report)
    if report.files or report.corrected or paths:
        invocation.respond(report.to_json(), lambda: _report_lines(report))
    else:
        invocation.respond(report.to_json(), lambda: _nothing_found(look(), from_git))


def _follow(invocation: Invocation, rounds: Iterator[ImportReport]) -> ImportReport:
    total = ImportReport()
    try:
        for number, report in enumerate(rounds):
            total = total.then(report)
            _show_warnings(report)
            if report.steps:
                click.echo(report.sentence(), err=True)
            if not number:
                click.echo(f"Following {count_of(report.files, 'transcript')}.", err=True)
    except KeyboardInterrupt:
        stop = interrupted(f"Stopped following. {total.sentence()}")
        if invocation.json:
            report_error(stop, as_json=True, **total.to_json())
        else:
            click.echo(f"\n{stop.message}", err=True)
        raise click.exceptions.Exit(stop.exit_code) from None
    return total


def _show_warnings(report: ImportReport) -> None:
    for line in report.warning_lines():
        warn(line)


def _show_progress(done: int, total: int) -> None:
    line = f"Importing: {done:,} of {total:,} files" if done < total else ""
    click.echo(f"\r\x1b[K{line}", nl=False, err=True)


def _report_lines(report: ImportReport) -> Iterator[str]:
    yield report.sentence() if report.files or report.corrected else "No transcript was recognised."
    if report.passed_over:
        yield f"Skipped {count_of(report.passed_over, 'file')} in no known format."


def _nothing_found(places: list[TranscriptPlace], from_git: bool) -> Iterator[str]:
    if from_git:
        yield "No transcripts were found in this repository's refs. A clone leaves some out:"
        yield "  git fetch origin 'refs/entire/checkpoints/*:refs/entire/checkpoints/*'"
    else:
        yield "No transcripts of this project were found in:"
        yield from (printable(f"  {place.path}") for place in places)
        yield "Give a path to import."


def _place_lines(places: list[TranscriptPlace]) -> Iterator[str]:
    """Give each agent's count, and under it each of its places."""
    for agent, group in groupby(places, key=lambda place: place.agent):
        own = list(group)
        total = sum(place.transcripts for place in own)
        yield f"{agent}: {count_of(total, 'transcript') if total else 'none'}"
        for place in own:
            count = f"{place.transcripts:,}" if place.exists else "absent"
            yield printable(f"  {count:>6}  {place.path}")


@click.command(cls=Command)
@click.argument("run")
@click.option("--yes", is_flag=True, help="Do it. Without this, only say what would go.")
@click.pass_obj
def forget(invocation: Invocation, run: str, yes: bool) -> None:
    """Remove a run for good, such as one that holds a secret."""
    gone = invocation.project().forget(run, confirm=yes)
    invocation.respond(gone.to_json(), lambda: _forget_lines(gone))


def _forget_lines(gone: "Forgotten") -> Iterator[str]:
    parts = (
        count_of(gone.steps, "step"),
        count_of(len(gone.runs) - 1, "sub-agent"),
        count_of(gone.fixes, "fix", "fixes"),
        count_of(gone.bodies, "evidence body", "evidence bodies"),
        count_of(gone.events, "ledger event"),
    )
    verb = "Forgot" if gone.done else "Would forget"
    yield f"{verb} run {one_line(gone.runs[0])}: {', '.join(parts)}."
    if gone.done:
        yield "The agent's own transcript, and any copy of .nooa/, still hold it."
    else:
        yield "Nothing was changed. This cannot be undone: add --yes to do it."
