"""The rows and pages of the Memory screen."""

from itertools import groupby

from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from replay_tui.api.results.memory import (
    Analogue,
    Audit,
    Event,
    Replay,
    analogue_facts,
    command_line,
    event_facts,
    kind_of,
    short_audit_id,
    words,
)
from replay_tui.api.text import long_time, one_line, printable, short_date
from replay_tui.tui.render.parts import Page, facts_table, heading, spread
from replay_tui.tui.render.safe import plain, terminal_output
from replay_tui.tui.themes import BOLD, Palette

_STATUSES = {
    "open": ("○", "muted"),
    "confirmed": ("◆", "warning"),
    "refuted": ("✗", "muted"),
    "resolved": ("✓", "success"),
    "regressed": ("↺", "error"),
    "not_reproduced": ("?", "secondary"),
}


def audit_of(row: Audit | Analogue) -> Audit:
    return row.audit if isinstance(row, Analogue) else row


def audit_row(row: Audit | Analogue, palette: Palette, width: int) -> Text:
    audit = audit_of(row)
    sign, role = _STATUSES[audit.status]
    status = (f" {sign} {words(audit.status):15}", getattr(palette, role))
    facts = Text(
        f"{one_line(short_audit_id(audit.id), 12)}  {short_date(audit.updated_at):6}", palette.muted
    )
    return spread(Text.assemble(status, one_line(audit.title)), facts, width)


def audit_page(row: Audit | Analogue, palette: Palette) -> Page:
    audit = audit_of(row)
    yield plain(audit.title, BOLD)
    if isinstance(row, Analogue):
        yield facts_table(analogue_facts(row), palette)
    yield heading("Timeline", palette)
    for (_, gone), alike in groupby(
        audit.history, lambda e: (_batch_of(e), audit.gone.get(e.event_id))
    ):
        event, *others = alike
        yield Text.assemble(
            (f"{long_time(event.valid_time)}  ", palette.muted),
            (f"{kind_of(event)}  ", palette.muted if gone else palette.secondary),
            plain(event.summary, palette.faint + Style(strike=True) if gone else ""),
            (f"  {len(others) + 1} steps" if others else "", palette.muted),
            (f"  {gone}" if gone else "", palette.warning),
        )
        if not gone and (facts := event_facts(event)):
            yield Padding(facts_table(facts, palette), (0, 0, 0, 2))


def _batch_of(event: Event) -> object:
    """Give the key by which triage verdicts that were given at once are shown as one."""
    return (
        (event.data.get("batch"), event.summary)
        if event.subject_kind == "triage"
        else event.event_id
    )


def replay_page(result: Replay, palette: Palette) -> Page:
    if result.can_run:
        yield Text("These commands come from the audit. Run them only if you trust them.")
    else:
        yield Text.assemble(
            (words(result.verdict).capitalize(), palette.primary + BOLD), ": ", plain(result.reason)
        )
    for check in result.checks:
        now = "" if check.ended is None else f", now {check.ended}"
        # Never shortened: a person decides from this whether to run it.
        yield Text(f"\n$ {printable(command_line(check))}", BOLD)
        yield Text(f"recorded exit {check.exit_code}{now}", palette.muted)
        yield from terminal_output(check.output)
    if result.sandbox:
        yield plain(
            f"\nSandbox: {result.sandbox}",
            palette.muted if result.sandbox == "bubblewrap" else palette.warning,
        )
