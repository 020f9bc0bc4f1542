"""Recording that a commit is not to be suggested as a fix, and undoing that."""

from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.model.events import Event
from replay_tui.core.store.ledger import Ledger, NewEvent
from replay_tui.core.store.store import Store

_KIND = "suggestion"


def standing_dismissals(ledger: Ledger) -> dict[str, Event]:
    """Give the dismissals that have not been undone, by commit."""
    latest = {event.subject_id: event for event in ledger.events if event.subject_kind == _KIND}
    return {commit: event for commit, event in latest.items() if event.event_type != "retraction"}


def dismiss_commit(store: Store, commit: str, now: datetime) -> Event:
    entry = NewEvent("adjudication", _KIND, commit, _KIND, f"Commit {commit[:8]} was dismissed.")
    with store.lock():
        ledger = store.ledger()
        return standing_dismissals(ledger).get(commit) or ledger.append([entry], now)[0]


def restore_commit(store: Store, commit: str, now: datetime) -> Event:
    with store.lock():
        ledger = store.ledger()
        dismissal = standing_dismissals(ledger).get(commit)
        if dismissal is None:
            raise InputError(f"Commit {commit[:8]} has not been dismissed.")
        said = f"Commit {commit[:8]} may be suggested again."
        entry = NewEvent("retraction", _KIND, commit, _KIND, said, supersedes=dismissal.event_id)
        return ledger.append([entry], now)[0]
