"""Recording triage verdicts, and undoing them."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.model.events import Event, EventType
from replay_tui.core.store.ledger import NewEvent
from replay_tui.core.store.store import Store
from replay_tui.impact.triage.dependents import Dependent
from replay_tui.impact.triage.lists import (
    RecordedVerdict,
    TriageVerdict,
    VerdictData,
    standing_verdicts,
)

_EVENT_TYPES: dict[TriageVerdict | None, EventType] = {"done": "resolution", None: "retraction"}


def record_verdicts(
    store: Store,
    fix_id: str,
    step_ids: Sequence[str],
    verdict: TriageVerdict,
    note: str,
    brings: Mapping[str, tuple[Dependent, ...]],
    now: datetime,
) -> list[Event]:
    """Give the steps one verdict. `brings` has, by step, what joins the list with it."""
    with store.lock():
        ledger = store.ledger()
        standing = standing_verdicts(ledger)[fix_id]
        data = VerdictData(verdict=verdict, note=Redactor().text(note), batch=len(ledger.events))
        entries = [
            _entry(fix_id, i, data.model_copy(update={"brings": brings.get(i)}), standing[i])
            for i in step_ids
        ]
        return ledger.append(entries, now)


def undo_verdicts(store: Store, fix_id: str, step_ids: Sequence[str], now: datetime) -> list[Event]:
    """Give each step back the verdict that it had before. With no step, undo the last batch."""
    with store.lock():
        ledger = store.ledger()
        standing = standing_verdicts(ledger)[fix_id]
        if not step_ids and standing:
            latest = max((given[-1] for given in standing.values()), key=_when)[1].batch
            step_ids = [i for i, given in standing.items() if given[-1][1].batch == latest]
        if not step_ids or not all(standing[step_id] for step_id in step_ids):
            raise InputError("There is no verdict to undo there.")
        data = VerdictData(verdict=None)
        return ledger.append([_entry(fix_id, i, data, standing[i]) for i in step_ids], now)


def _when(given: RecordedVerdict) -> tuple[datetime, int]:
    return given[0].transaction_time, given[0].sequence


def _entry(
    fix_id: str, step_id: str, data: VerdictData, standing: list[RecordedVerdict]
) -> NewEvent:
    said = (data.verdict or "verdict undone").capitalize()
    fields = data.to_json()
    if data.brings is None:
        del fields["brings"]
    return NewEvent(
        _EVENT_TYPES.get(data.verdict, "adjudication"),
        "triage",
        step_id,
        fix_id,
        said + (f": {data.note}" if data.note else "."),
        fields,
        trace_refs=(fix_id, step_id),
        supersedes=standing[-1][0].event_id if standing else None,
    )
