"""The one model for every judgement in the ledger."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
)

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.validation import Model, Time

EventType = Literal["observation", "adjudication", "reproduction", "retraction", "resolution"]
ClaimLevel = Literal["OBSERVATION", "HYPOTHESIS", "REPRODUCED", "CONFIRMED", "REFUTED"]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Subject(Model):
    kind: str
    id: str


class Event(Model):
    """One entry of the ledger: something that was observed or decided.

    `valid_time` is when it was true, and `transaction_time` when the ledger learnt it. `sequence`
    is above that of every event that its writer could see, which orders events made at one time.
    `data` holds what is particular to the kind of the subject.
    """

    model_config = ConfigDict(extra="allow")

    event_id: str
    audit_id: str = Field(pattern=r"\S")
    event_type: EventType
    valid_time: Time
    transaction_time: Time
    sequence: int = 0
    authority: Literal["advisory_only"] = "advisory_only"
    visibility: Literal["public", "project", "private"] = "project"
    subject: Subject | None = None
    summary: str = ""
    actor: str | None = None
    supersedes: str | None = None
    trace_refs: tuple[str, ...] = ()
    evidence_refs: tuple[str, ...] = ()
    data: Json = Field(default_factory=dict)
    source_identity: Json | None = None
    claim_level: ClaimLevel | None = None
    resolution: Literal["fixed", "not_a_defect", "accepted"] | None = None
    finding_id: str | None = None
    finding_code: str | None = None
    target_type: str | None = None
    journey: str | None = None
    environment: Json = Field(default_factory=dict)
    check: Json | None = None
    case: Json | None = None
    """The tool, command, error and files of the steps that it is about."""
    competing_explanations: tuple[str, ...] = ()
    valid_until: Time | None = None
    scope: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    first_recorded_at: Time | None = None
    """For an event from a packet, when the store that it came from learnt it."""
    carried: dict[str, str] = Field(default_factory=dict)
    """For an event from a packet, the bodies that hold its steps."""

    @property
    def fold_order(self) -> tuple[datetime, datetime, int, str]:
        """Give the key that sorts events into the order in which they take effect."""
        first = self.first_recorded_at or self.transaction_time
        return self.transaction_time, first, self.sequence, self.event_id

    @property
    def references(self) -> tuple[str, ...]:
        """List every body in evidence that the event needs."""
        patch = (self.source_identity or {}).get("patch")
        return (
            *self.evidence_refs,
            *self.carried.values(),
            *([patch] if isinstance(patch, str) else ()),
        )

    def may_be_used_in(self, root: Path) -> bool:
        """Tell whether the event's scope allows the project at `root`. No scope allows any."""
        return not self.scope or not {root.name, str(root)}.isdisjoint(self.scope)

    @property
    def subject_kind(self) -> str:
        return self.subject.kind if self.subject else ""

    @property
    def subject_id(self) -> str:
        return self.subject.id if self.subject else ""


class ForgetData(Model, extra="ignore"):
    """The data of an event that records a forgotten run."""

    runs: tuple[str, ...]
    preceded_by: dict[str, str | None]
    """For each removed node that the ledger names, the last node before it that stays."""
    fingerprints: tuple[str, ...] = ()
    """Hashes by which the removed steps are recognised in a session that copies them."""
