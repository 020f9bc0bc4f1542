"""`add`, `link`, `fix` and `check`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.nodes import STATUSES
from replay_tui.api.text import count_of, one_line
from replay_tui.cli.invocation import Command, Invocation, comma_separated
from replay_tui.cli.output import recorded_fix_line, styled, warn


def _meta_options(command: Callable[..., None]) -> Callable[..., None]:
    listed: dict[str, Any] = {"multiple": True, "callback": comma_separated, "metavar": "LIST"}
    options = (
        click.option("--command", help="The command that was run."),
        click.option("--summary", help="A longer description."),
        click.option("--files", help="Files touched: comma-separated or repeated.", **listed),
        click.option("--tags", help="Tags: comma-separated or repeated.", **listed),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command(cls=Command)
@click.argument("label", default="", metavar="LABEL")
@_meta_options
@click.option("--tool", help="The tool that was called.")
@click.option("--status", type=click.Choice(STATUSES), help="How the step ended.")
@click.option("--error", help="The line that says what failed.")
@click.option("--run", help="The run that the step belongs to.")
@click.option("--after", metavar="ID", help="The step that it comes after.")
@click.pass_obj
def add(invocation: Invocation, /, label: str, **fields: Any) -> None:
    """Add a step. In a pipe, print only its id."""
    node = invocation.project().add(label, **fields)
    said = f"Added {node.short_id}: {one_line(node.label)}" if sys.stdout.isatty() else node.id
    invocation.respond({"node": node.to_json()}, lambda: [said])


@click.command(cls=Command)
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.pass_obj
def link(invocation: Invocation, source: str, target: str) -> None:
    """Say that one step came after another."""
    edge = invocation.project().link(source, target)
    said = f"Linked {one_line(source)} → {one_line(target)}"
    invocation.respond({"edge": edge.to_json()}, lambda: [said])


@click.command(cls=Command)
@click.argument("target")
@click.argument("label", default="", metavar="LABEL")
@_meta_options
@click.option(
    "--impact",
    multiple=True,
    callback=comma_separated,
    metavar="IDS",
    help="The impacted steps, instead of every later one.",
)
@click.option(
    "--impact-from",
    type=click.Choice(["downstream", "evidence", "changes"]),
    default="downstream",
    help="Which steps it impacts. downstream: every later one, the default. evidence: those that "
    "depend on it. changes: the edits that rest on it directly.",
)
@click.option("--commit", metavar="REV", help="The commit that fixed it. Its steps are left out.")
@click.option("--no-auto-impact", is_flag=True, help="Impact only the steps in --impact.")
@click.pass_obj
def fix(
    invocation: Invocation,
    /,
    target: str,
    label: str,
    impact: list[str],
    no_auto_impact: bool,
    **fields: Any,
) -> None:
    """Record that a step was wrong, and the steps that it impacts."""
    named = impact if impact or no_auto_impact else None
    recorded = invocation.project().fix(target, label, impact=named, **fields)
    invocation.respond(recorded.to_json(), lambda: [recorded_fix_line(recorded)])


@click.command(cls=Command)
@click.option("--include-private", is_flag=True, help="Verify the private events too.")
@click.pass_obj
def check(invocation: Invocation, include_private: bool) -> None:
    """Verify the graph, the ledger and the evidence. Exits 1 on a problem."""
    project = invocation.project()
    problems = project.check(include_private=include_private)
    if not problems:
        if audits := project.lost_attachments():
            lacking = count_of(len(audits), "audit")
            warn(f"evidence.db lacks what was attached to {lacking}, the first being {audits[0]}.")
        invocation.respond({"problems": []}, lambda: ["No problems."])
        return
    if not invocation.json:
        for problem in problems:
            click.echo(f"{styled(problem.file, bold=True)}: {one_line(problem.message, 600)}")
    failure = ReplayError(f"The store has {count_of(len(problems), 'problem')}.")
    invocation.fail(failure, problems=[problem.to_json() for problem in problems])
