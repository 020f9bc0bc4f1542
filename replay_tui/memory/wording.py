"""Memory in words, the same on every surface."""

import shlex

from replay_tui.core.base.jsontext import as_text
from replay_tui.core.base.times import long_time
from replay_tui.core.model.events import Event
from replay_tui.memory.checks import variables_in
from replay_tui.memory.recall import Analogue
from replay_tui.memory.replaying import ReplayedCheck

NOT_PROOF = "Historical context: it proves nothing about today's code."


def words(name: str) -> str:
    return name.replace("_", " ")


def kind_of(event: Event) -> str:
    """Name an event's kind. The product's own events go by the command that made them."""
    is_own = event.subject_kind in ("fix", "triage", "review", "replay")
    return event.subject_kind if is_own else event.event_type


def event_facts(event: Event) -> list[tuple[str, str]]:
    is_late = abs((event.transaction_time - event.valid_time).total_seconds()) >= 60
    facts = {
        "known since": long_time(event.transaction_time) if is_late else "",
        "claim": " · ".join(
            filter(None, (event.claim_level, event.resolution and words(event.resolution)))
        ),
        "error": (event.case or {}).get("error"),
        "check": event.check
        and f"{event.check.get('command')} (exit {event.check.get('exit_code')})",
        "assumes": " ".join(f"{key}={as_text(value)}" for key, value in event.environment.items()),
        "commit": as_text((event.source_identity or {}).get("commit") or "")[:12],
        "or else": "; ".join(event.competing_explanations),
        "evidence": " ".join(event.evidence_refs),
        "by": event.actor,
    }
    return [(name, as_text(value)) for name, value in facts.items() if value]


def analogue_facts(analogue: Analogue) -> list[tuple[str, str]]:
    audit = analogue.audit
    then = (audit.claim_level, audit.resolution or "unresolved", audit.replay_status)
    return [
        ("matches", "; ".join(analogue.why_matched)),
        *(("differs", difference) for difference in analogue.differences),
        ("then", " · ".join(map(words, then))),
        ("check now", analogue.check_now),
    ]


def command_line(check: ReplayedCheck) -> str:
    """Give a check's command with its variables, since those can change what it does."""
    settings = (
        f"{key}={shlex.quote(value)} " for key, value in variables_in(check.assumptions).items()
    )
    return "".join(settings) + check.command
