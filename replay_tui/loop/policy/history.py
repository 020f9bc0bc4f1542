"""How the policy came to be what it is, as the ledger tells it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.validation import Model
from replay_tui.core.model.events import Event, EventType
from replay_tui.core.store.ledger import Ledger, NewEvent
from replay_tui.loop.policy.policy import defines_analyzer, merged
from replay_tui.loop.replay import wording
from replay_tui.loop.replay.comparison import setting_changes

_EVENT_TYPES: dict[str, EventType] = {
    "adopt": "adjudication",
    "rollback": "retraction",
    "edit": "observation",
}


class PolicyChange(Model, extra="ignore"):
    action: Literal["adopt", "rollback", "edit"]
    before: Json
    after: Json
    report_id: str | None = None
    verdict: str | None = None
    text_before: str | None = None
    text_after: str | None = None
    """The file's text, or None where there was no file."""


Recorded = tuple[Event, PolicyChange]


@dataclass(frozen=True)
class PolicyState:
    """The current policy and its history.

    `is_as_recorded` is false if the file was edited, or a change was cut short, since the last
    event.
    """

    config: Json
    history: tuple[Recorded, ...]
    is_as_recorded: bool

    def to_json(self) -> Json:
        history = [
            {"at": event.to_json()["valid_time"], "by": event.actor, "summary": event.summary}
            | {name: getattr(change, name) for name in ("action", "report_id", "verdict")}
            | {"event_id": event.event_id}
            for event, change in self.history
        ]
        return {"config": self.config, "history": history, "is_as_recorded": self.is_as_recorded}


def policy_history(ledger: Ledger) -> list[Recorded]:
    return ledger.about("policy", PolicyChange)


def standing_adoptions(history: Iterable[Recorded]) -> list[Recorded]:
    """List the adoptions that have not been rolled back, oldest first."""
    standing: dict[str, Recorded] = {}
    for event, change in history:
        standing.pop(event.supersedes or "", None)
        if change.action == "adopt":
            standing[event.event_id] = (event, change)
    return list(standing.values())


def unrecorded_edit(ledger: Ledger, defaults: Json, current: Json) -> PolicyChange | None:
    """Find how the policy differs from what the ledger last recorded, if it does.

    A setting that is newer than the last event is compared with its default.
    """
    recorded = policy_history(ledger)
    known = recorded[-1][1].after if recorded else {}
    before = merged(
        defaults,
        {name: known[name] for name in known if name in current or defines_analyzer(known[name])},
    )
    return (
        PolicyChange(action="edit", before=before, after=current)
        if setting_changes(before, current)
        else None
    )


def entry_for(
    change: PolicyChange, actor: str | None = None, supersedes: str | None = None
) -> NewEvent:
    verb = {"adopt": "Adopted", "rollback": "Rolled back", "edit": "The policy file was changed"}
    settings = wording.settings_sentence(setting_changes(change.before, change.after))
    return NewEvent(
        _EVENT_TYPES[change.action],
        "policy",
        change.report_id or "policy_" + content_hash(change.after),
        "policy",
        f"{verb[change.action]}: {settings}.",
        change.to_json(),
        supersedes=supersedes,
        actor=actor,
    )
