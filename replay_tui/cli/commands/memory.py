"""`memory`: showing, recalling and replaying audits, and moving them as packets."""

import sys
from collections.abc import Callable
from typing import Any

import click

from replay_tui.api.memory import Memory
from replay_tui.api.text import count_of, one_line, printable
from replay_tui.cli.commands.memory_record import record, warn_if_out_of_scope
from replay_tui.cli.invocation import PATH, Group, Invocation, key_values, limit_option
from replay_tui.cli.output import warn
from replay_tui.cli.render.memory import analogue_lines, audit_line, replay_lines, timeline

_private = click.option("--include-private", is_flag=True, help="Use private events too.")
_pairs: dict[str, Any] = {"multiple": True, "callback": key_values, "metavar": "K=V"}


def _as_of(command: Callable[..., None]) -> Callable[..., None]:
    valid = click.option("--valid-at", metavar="TIME", help="What was true then. By default, now.")
    return valid(click.option("--known-at", metavar="TIME", help="As it was known then.")(command))


def _memory(invocation: Invocation, include_private: bool) -> Memory:
    found = invocation.project().memory
    return found.with_private() if include_private else found


@click.group(cls=Group, no_args_is_help=False)
def memory() -> None:
    """Have we seen this before, and did the fix last?"""


memory.add_command(record)


@memory.command("list")
@_as_of
@_private
@click.pass_obj
def list_(invocation: Invocation, /, include_private: bool, **times: str | None) -> None:
    """List the audits, the latest first."""
    audits = _memory(invocation, include_private).audits(**times)
    listed = [{"audit_id": a.id, "summary": a.title, "status": a.status} for a in audits]
    invocation.respond(
        {"audits": listed},
        lambda: map(audit_line, audits) if audits else ["No audits yet."],
    )


@memory.command()
@click.argument("audit")
@_as_of
@click.option("--all", "with_gone", is_flag=True, help="Add what was superseded or retracted.")
@_private
@click.pass_obj
def show(
    invocation: Invocation,
    /,
    audit: str,
    with_gone: bool,
    include_private: bool,
    **times: str | None,
) -> None:
    """Show an audit's timeline, as known now or earlier."""
    found = _memory(invocation, include_private).show(audit, **times)
    invocation.respond(found.to_json(with_gone=with_gone), lambda: timeline(found, with_gone))


@memory.command()
@click.argument("reference", metavar="HASH")
@_private
@click.pass_obj
def evidence(invocation: Invocation, reference: str, include_private: bool) -> None:
    """Print a body of evidence."""
    body = _memory(invocation, include_private).evidence(reference)
    text = body.decode(errors="replace")
    if invocation.json or sys.stdout.isatty():
        invocation.respond({"text": text}, lambda: [printable(text)])
    else:
        click.echo(body, nl=False)


@memory.command()
@click.option("--text", help="Rank by similarity to these words.")
@click.option("--like", metavar="ID", help="Rank by similarity to a step, finding or audit.")
@click.option("--finding-code", help="Only audits with this code.")
@click.option("--target-type", help="Only audits of this type of target.")
@click.option("--journey", help="Only audits of this journey.")
@click.option("--environment", help="Only audits in this environment.", **_pairs)
@click.option("--since", metavar="TIME", help="Only audits with an event from this time on.")
@click.option("--until", metavar="TIME", help="Only audits with an event up to this time.")
@limit_option(5)
@_private
@click.pass_obj
def recall(invocation: Invocation, /, include_private: bool, **query: Any) -> None:
    """Find earlier cases like this one. They are history, and prove nothing about today."""
    analogues = _memory(invocation, include_private).recall(**query)
    invocation.respond(
        {"analogues": [a.to_json() for a in analogues]},
        lambda: analogue_lines(analogues),
    )


@memory.command()
@click.argument("audit")
@click.option(
    "--against",
    type=click.Choice(["original", "current"]),
    default="original",
    help="The source to run on.",
)
@click.option("--assume", help="Change an assumption about the environment.", **_pairs)
@click.option("--run", is_flag=True, help="Run the commands. Without this, only show them.")
@click.option(
    "--timeout",
    default=300.0,
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="For each check. [default: 300]",
)
@_private
@click.pass_obj
def replay(invocation: Invocation, /, audit: str, include_private: bool, **options: Any) -> None:
    """Run an audit's checks again, in a throwaway checkout."""
    result = _memory(invocation, include_private).replay(audit, **options)
    invocation.respond(result.to_json(), lambda: replay_lines(result))


@memory.command()
@click.argument("audit")
@click.option("--out", required=True, type=PATH, metavar="FILE", help="Where to write the packet.")
@_private
@click.pass_obj
def export(invocation: Invocation, audit: str, out: str, include_private: bool) -> None:
    """Write an audit, with its evidence, as one file."""
    packet = _memory(invocation, include_private).export_packet(audit, out)
    if packet["missing"]:
        warn(f"The packet lacks: {', '.join(packet['missing'])}.")
    said = one_line(f"Wrote {count_of(len(packet['events']), 'event')} to {out}.")
    invocation.respond({"packet": packet}, lambda: [said], out=out)


@memory.command("import")
@click.argument("path", type=PATH, metavar="FILE")
@click.pass_obj
def import_(invocation: Invocation, path: str) -> None:
    """Verify a packet and import its events."""
    project = invocation.project()
    events = project.memory.import_packet(path)
    warn_if_out_of_scope(project, events)
    said = one_line(
        f"{events[0].audit_id} is here, with the packet's {count_of(len(events), 'event')}."
    )
    invocation.respond({"events": [event.to_json() for event in events]}, lambda: [said])
