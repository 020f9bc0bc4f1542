"""`memory record`."""

import sys
from pathlib import Path
from typing import Any

import click

from replay_tui.api.errors import InputError, cannot_read
from replay_tui.api.memory import read_events
from replay_tui.api.project import Project
from replay_tui.api.results.memory import Event, is_of_another_kind
from replay_tui.api.text import one_line, without_empty
from replay_tui.cli.invocation import PATH, Command, Invocation, key_values
from replay_tui.cli.output import warn


@click.command(cls=Command)
@click.option(
    "--file",
    "path",
    type=PATH,
    metavar="FILE",
    help="Events as JSON or JSON Lines; - is standard input.",
)
@click.option("--audit-id", "--audit", "audit_id", help="The audit that the event belongs to.")
@click.option(
    "--event-type",
    "--type",
    "event_type",
    help="observation, adjudication, reproduction, retraction or resolution.",
)
@click.option("--summary", help="What was seen or decided.")
@click.option("--claim-level", help="OBSERVATION, HYPOTHESIS, REPRODUCED, CONFIRMED or REFUTED.")
@click.option("--resolution", help="fixed, not_a_defect or accepted.")
@click.option("--check", "command", metavar="COMMAND", help="A command that shows it.")
@click.option("--exit-code", default=1, metavar="N", help="That command's exit code. [default: 1]")
@click.option(
    "--evidence",
    "evidence_paths",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Keep this file with it.",
)
@click.option("--trace", "steps", multiple=True, metavar="ID", help="A step that it is about.")
@click.option("--finding-code", help="A code for the kind of defect.")
@click.option("--finding-id", help="The finding's own id.")
@click.option("--target-type", help="What was audited, such as test.")
@click.option("--journey", help="The user journey that it is on.")
@click.option(
    "--environment", multiple=True, callback=key_values, metavar="K=V", help="An assumption."
)
@click.option(
    "--explanation", "competing_explanations", multiple=True, help="A competing explanation."
)
@click.option("--valid-time", metavar="TIME", help="Since when it is true. [default: now]")
@click.option("--valid-until", metavar="TIME", help="When it stops being so.")
@click.option("--supersedes", metavar="EVENT", help="The event that it corrects or retracts.")
@click.option("--visibility", help="public, project or private.")
@click.option("--scope", multiple=True, metavar="PROJECT", help="A project that may use it.")
@click.option("--actor", help="Who says so.")
@click.option("--event-id", help="Its id, instead of a hash.")
@click.pass_obj
def record(
    invocation: Invocation,
    /,
    path: str | None,
    evidence_paths: tuple[str, ...],
    command: str | None,
    exit_code: int,
    steps: tuple[str, ...],
    **flags: Any,
) -> None:
    """Record one event from flags, or all the events of a file."""
    project = invocation.project()
    flags["trace_refs"] = [project.show(name).node.id for name in steps]
    fields = without_empty(
        flags | {"check": command and {"command": command, "exit_code": exit_code}}
    )
    if path is not None and fields:
        raise InputError("Give --file or an event's flags, not both. --evidence goes with either.")
    try:
        given = [fields] if path is None else read_events(_bytes_of(path), path)
        bodies = list(map(_bytes_of, evidence_paths))
    except OSError as error:
        raise cannot_read(error) from error
    events = project.memory.record(given, evidence=bodies)
    for event in events:
        if event.event_type == "retraction" and not event.supersedes:
            warn("A retraction retracts only the event that it names in supersedes.")
        if is_of_another_kind(event.check):
            warn("This check has no command and exit_code, so its audit is left out of recall.")
    warn_if_out_of_scope(project, events)
    invocation.respond(
        {"events": [event.to_json() for event in events]},
        lambda: (one_line(f"Recorded {event.event_id} in {event.audit_id}.") for event in events),
    )


def _bytes_of(path: str) -> bytes:
    return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()


def warn_if_out_of_scope(project: Project, events: list[Event]) -> None:
    if not all(event.may_be_used_in(project.root) for event in events):
        warn(f"{project.root.name} is not in an event's scope, so that event is left out here.")
