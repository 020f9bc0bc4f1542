"""An audit: what was true of one problem at one time, as known at another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.naming import ambiguous, not_found
from replay_tui.core.model.events import Event

AuditStatus = Literal["open", "confirmed", "refuted", "resolved", "regressed", "not_reproduced"]
GoneReason = Literal["superseded", "retracted", "expired"]


@dataclass(frozen=True)
class Audit:
    """The events about one problem, and the status that they add up to.

    `history` has every event that was valid and known at the times asked for. `gone` says, by id,
    why an event no longer counts.
    """

    id: str
    history: tuple[Event, ...]
    gone: Mapping[str, GoneReason]

    @cached_property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for event in self.history if event.event_id not in self.gone)

    @property
    def claims(self) -> list[Event]:
        """List the events that stand, apart from retractions."""
        return [event for event in self.events if event.event_type != "retraction"]

    @property
    def is_about_a_problem(self) -> bool:
        """Tell whether the audit is worth listing and recalling.

        The ledger also records passes, policy changes, `forget`, dismissed commits and unreviewed
        findings, and those are not.
        """
        return any(
            e.subject_kind not in ("pass", "policy", "forget", "finding", "suggestion")
            for e in self.claims
        )

    @property
    def title(self) -> str:
        first = next((event for event in (*self.claims, *self.history) if event.summary), None)
        if first is None:
            return self.id
        about = first.data.get("hindsight")
        return str(about.get("summary")) if isinstance(about, dict) else first.summary

    @property
    def updated_at(self) -> datetime:
        return max(event.valid_time for event in self.history)

    def latest(self, field: str) -> Any:
        """Give the last value that a person or an analyzer stated for a field.

        Replays do not count here. What they found is in `status`.
        """
        stated = (getattr(e, field) for e in reversed(self.claims) if e.subject_kind != "replay")
        return next(filter(None, stated), None)

    @property
    def claim_level(self) -> str:
        return str(self.latest("claim_level") or "OBSERVATION")

    @property
    def resolution(self) -> str | None:
        said = (_resolution_of(event) for event in reversed(self.claims))
        return next(filter(None, said), None)

    @property
    def replay_status(self) -> str:
        replays = (
            e.data.get("verdict") for e in reversed(self.claims) if e.subject_kind == "replay"
        )
        return str(next(replays, "never_replayed"))

    @property
    def was_reproduced(self) -> bool:
        return any(e.claim_level == "REPRODUCED" or _reproduces(e) for e in self.claims)

    @cached_property
    def status(self) -> AuditStatus:
        """Compute where the problem stands. A reproduction outranks whatever was said before."""
        status: AuditStatus = "open"
        is_fixed = False
        for event in self.claims:
            if resolution := _resolution_of(event):
                status = "refuted" if resolution == "not_a_defect" else "resolved"
                is_fixed = resolution == "fixed"
            elif event.event_type == "reproduction":
                status = _after_reproduction(status, is_fixed, event)
            elif event.claim_level == "REFUTED":
                status, is_fixed = "refuted", False
            elif event.claim_level in ("CONFIRMED", "REPRODUCED") and not is_fixed:
                status = "confirmed"
        return status

    def to_json(self, *, with_gone: bool = False) -> Json:
        events = self.history if with_gone else self.events
        in_order = sorted(events, key=lambda event: (event.transaction_time, event.event_id))
        return self.state_to_json() | {"events": list(map(self._event_to_json, in_order))}

    def state_to_json(self) -> Json:
        return {
            "audit_id": self.id,
            "status": self.status,
            "claim_level": self.claim_level,
            "resolution": self.resolution,
            "replay_status": self.replay_status,
        }

    def _event_to_json(self, event: Event) -> Json:
        reason = self.gone.get(event.event_id)
        return event.to_json() | ({"gone": reason} if reason else {})


def _resolution_of(event: Event) -> str | None:
    """Give an event's resolution. A `resolution` event that names none means `fixed`."""
    is_bare = event.event_type == "resolution" and event.subject_kind != "triage"
    return event.resolution or ("fixed" if is_bare else None)


def _reproduces(event: Event) -> bool:
    is_claimed = event.data.get("reproduced", event.claim_level != "REFUTED")
    return event.event_type == "reproduction" and bool(is_claimed)


def _after_reproduction(status: AuditStatus, is_fixed: bool, event: Event) -> AuditStatus:
    """Give the status after an attempt to reproduce the problem."""
    is_inconclusive = event.data.get("reproduced", True) is None
    # That the old source still has the defect says nothing about the fix.
    if is_inconclusive or (is_fixed and event.data.get("is_of_old_source")):
        return status
    if is_fixed or event.subject_kind == "outcome":
        return "regressed" if _reproduces(event) else "resolved"
    if status == "resolved" or (status == "refuted" and not _reproduces(event)):
        return status
    return "confirmed" if _reproduces(event) else "not_reproduced"


def audits_as_of(
    events: Iterable[Event], valid_at: datetime, known_at: datetime | None
) -> dict[str, Audit]:
    """Group into audits the events that were true at `valid_at` and recorded by `known_at`."""
    seen = [
        e
        for e in events
        if e.valid_time <= valid_at and (known_at is None or e.transaction_time <= known_at)
    ]
    gone: dict[str, GoneReason] = {
        e.event_id: "expired" for e in seen if e.valid_until and e.valid_until < valid_at
    }
    by_audit: dict[str, list[Event]] = defaultdict(list)
    # An audit's events are ordered by when they were true, not by when they were recorded.
    for event in sorted(seen, key=lambda event: event.valid_time):
        by_audit[event.audit_id].append(event)
        if event.supersedes and gone.get(event.supersedes) != "retracted":
            gone[event.supersedes] = (
                "retracted" if event.event_type == "retraction" else "superseded"
            )
    return {name: Audit(name, tuple(history), gone) for name, history in by_audit.items()}


def short_audit_id(audit_id: str) -> str:
    kind, _, rest = audit_id.partition("_")
    return rest[:8] if kind in ("node", "finding") and len(rest) == 32 else audit_id


def find_audit_id(ids: Sequence[str], name: str) -> str:
    """Find an audit by its id or, for a fix or a finding, by four or more characters of that."""
    if name in ids:
        return name
    prefix = name.removeprefix("node_").removeprefix("finding_")
    matches = [
        i
        for i in ids
        if len(prefix) >= 4 and short_audit_id(i) != i and i.partition("_")[2].startswith(prefix)
    ]
    if len(matches) > 1:
        raise ambiguous(name, "audits", [short_audit_id(match) for match in matches])
    if not matches:
        raise not_found(f"No audit is named {name!r}. `replay-tui memory list` lists them.")
    return matches[0]
