"""Recall: finding the earlier audits that are most like a present case."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.memory.audits import Audit, short_audit_id
from replay_tui.memory.checks import check_events, is_of_another_kind, why_invalid
from replay_tui.memory.similarity import (
    NAMED_FACTS,
    Case,
    Similarity,
    case_of,
    differences,
    similarity,
)


@dataclass(frozen=True)
class Filters:
    """What an audit must state, and when, to be recalled. `facts` are named as in a `Case`."""

    facts: Mapping[str, str] = field(default_factory=dict)
    since: datetime | None = None
    until: datetime | None = None

    def admit(self, audit: Audit) -> bool:
        stated = {
            pair
            for event in audit.claims
            if event.subject_kind != "replay"
            for pair in _facts_stated(event.to_json())
        }
        in_span = any(self._spans(event.valid_time) for event in audit.claims)
        return in_span and stated.issuperset(self.facts.items())

    def _spans(self, time: datetime) -> bool:
        return (self.since is None or self.since <= time) and (
            self.until is None or time <= self.until
        )


@dataclass(frozen=True)
class Analogue:
    """An earlier audit that is like the present case, with how it is alike and how it differs."""

    audit: Audit
    why_matched: tuple[str, ...]
    differences: tuple[str, ...]
    check_now: str

    def to_json(self) -> Json:
        audit = self.audit
        return {
            "audit_id": audit.id,
            "label": "historical_context",
            "summary": audit.title,
            "at": format_time(audit.updated_at),
            "why_matched": list(self.why_matched),
            "differences": list(self.differences),
            "prior_claim_level": audit.claim_level,
            "prior_resolution": audit.resolution,
            "replay_status": audit.replay_status,
            "status": audit.status,
            "check_now": self.check_now,
        }


def recall(
    audits: Iterable[Audit], filters: Filters, like: Case | None, here: Case, limit: int
) -> list[Analogue]:
    """Find the audits that pass the filters and are most like the case, best first.

    `here` is what is known of the present. It shows in differences, never in the rank.
    """
    present = here.merged(like or Case()).merged(Case(dict(filters.facts)))
    ranked = []
    for audit in audits:
        is_compatible = not any(is_of_another_kind(event.check) for event in check_events(audit))
        if not (audit.is_about_a_problem and filters.admit(audit) and is_compatible):
            continue
        case = case_of(audit)
        alike = similarity(like or Case(), case)
        why = [f"{name} is {value}" for name, value in filters.facts.items()] + alike.reasons
        if like is not None and not why:
            continue
        if audit.was_reproduced or audit.resolution:
            why.append("it was reproduced" if audit.was_reproduced else "it was resolved")
        analogue = Analogue(
            audit,
            tuple(why or ["nothing rules it out"]),
            tuple(differences(_relevant(present, here, case), case)),
            _check_now(audit, case),
        )
        rank = (
            _tier(audit, alike),
            not alike.is_exact,
            -alike.score,
            -audit.updated_at.timestamp(),
            audit.id,
        )
        ranked.append((rank, analogue))
    return [analogue for _, analogue in sorted(ranked, key=lambda pair: pair[0])[:limit]]


def _tier(audit: Audit, alike: Similarity) -> int:
    """Rank exact matches and reproduced audits first, then resolved ones, then the rest."""
    if alike.is_exact or audit.was_reproduced:
        return 0
    return 1 if audit.resolution else 2


def _relevant(present: Case, here: Case, then: Case) -> Case:
    """Drop from the present case the facts about this machine that the audit did not assume."""
    facts = {
        name: value
        for name, value in present.facts.items()
        if name in then.facts or here.facts.get(name) != value
    }
    return Case(facts, present.files)


def _facts_stated(fields: Json) -> Iterator[tuple[str, str]]:
    yield from ((name, fields[name]) for name in NAMED_FACTS)
    yield from (
        (f"environment.{key}", as_text(value)) for key, value in fields["environment"].items()
    )


def _check_now(audit: Audit, case: Case) -> str:
    """Advise how to find out whether the audit still holds."""
    checks = (e.check for e in check_events(audit) if e.check and e.event_id not in audit.gone)
    commands = [check["command"] for check in checks if not why_invalid(check)]
    if commands:
        replay = f"memory replay {short_audit_id(audit.id)} --against current --run"
        return f"Run `{min(commands, key=len)}` on today's source, or: {replay}"
    title = one_line(audit.title, 100)
    if case.files:
        advice = f"Read {min(case.files)} to see whether this still holds"
    else:
        advice = "Try to reproduce it on today's source"
    return f"No check was recorded. {advice}: {title}"
