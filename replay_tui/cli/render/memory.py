"""Audits, analogues and replays as text."""

from collections.abc import Iterator, Sequence

from replay_tui.api.results.memory import (
    NOT_PROOF,
    Analogue,
    Audit,
    Replay,
    analogue_facts,
    command_line,
    event_facts,
    kind_of,
    short_audit_id,
    words,
)
from replay_tui.api.text import long_time, one_line, printable
from replay_tui.cli.output import dim, styled

_COLOURS = {"regressed": "red", "resolved": "green", "not_reproduced": "yellow"}


def audit_line(audit: Audit) -> str:
    status = styled(words(audit.status).ljust(14), fg=_COLOURS.get(audit.status))
    return f"{dim(one_line(short_audit_id(audit.id)).ljust(10))} {status} {one_line(audit.title)}"


def timeline(audit: Audit, with_gone: bool) -> Iterator[str]:
    yield audit_line(audit) if audit.history else "Nothing was valid and known at that time."
    for event in audit.history if with_gone else audit.events:
        gone = f" ({audit.gone[event.event_id]})" if event.event_id in audit.gone else ""
        yield (
            f"\n{long_time(event.valid_time)}  "
            f"{styled(kind_of(event) + gone, bold=True)}  {one_line(event.summary, 600)}"
        )
        for name, value in (*event_facts(event), ("id", event.event_id)):
            yield f"  {dim(name.ljust(12))} {one_line(value, 600)}"


def analogue_lines(analogues: Sequence[Analogue]) -> Iterator[str]:
    yield dim(NOT_PROOF) if analogues else "Nothing like it is remembered."
    for analogue in analogues:
        yield "\n" + audit_line(analogue.audit)
        yield from (
            f"  {dim(name.ljust(9))} {one_line(value, 600)}"
            for name, value in analogue_facts(analogue)
        )


def replay_lines(result: Replay) -> Iterator[str]:
    yield f"{styled(result.verdict, bold=True)}: {one_line(result.reason, 600)}"
    for check in result.checks:
        now = "" if check.ended is None else f", now {check.ended}"
        # Whole, since a person decides from this whether to run it.
        yield (
            f"  $ {printable(command_line(check))}  "
            f"{dim(f'(recorded exit {check.exit_code}{now})')}"
        )
    if result.sandbox:
        yield dim(f"Sandbox: {result.sandbox}")
