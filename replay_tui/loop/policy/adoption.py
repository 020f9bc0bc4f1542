"""Adopting a report's candidate, and rolling that back. Nothing else writes the policy."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from replay_tui.core.base.errors import InputError
from replay_tui.core.model.events import Event
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.policy.file import policy_text, with_changes, write_policy_text
from replay_tui.loop.policy.history import (
    PolicyChange,
    entry_for,
    policy_history,
    standing_adoptions,
    unrecorded_edit,
)
from replay_tui.loop.policy.policy import Policy, load_policy, policy_from_text
from replay_tui.loop.replay.replay import replay
from replay_tui.loop.replay.report import Report, stale_report
from replay_tui.loop.replay.request import ReplayRequest


def adopt(store: Store, report: Report, by: str, now: datetime, own: Iterable[Analyzer]) -> Event:
    """Make the report's candidate the policy, if replaying it again gives the same report."""
    _require_name(by)
    if report.sealed() != report:
        raise stale_report("The report was edited after it was made.")
    with store.lock():
        policy, text = load_policy(store, own), policy_text(store)
        if policy.to_json() != report.incumbent.config:
            raise stale_report("The policy has changed since the report was made.")
        if replay(store, ReplayRequest.from_report(report), now, own) != report:
            raise stale_report("Reviews or steps have come in since the report was made.")
        if report.candidate.config == report.incumbent.config:
            raise InputError("The candidate changes no setting, so there is nothing to adopt.")
        change = PolicyChange(
            action="adopt",
            before=policy.to_json(),
            after=report.candidate.config,
            report_id=report.report_id,
            verdict=report.verdict,
            text_before=text,
            text_after=with_changes(text, policy.to_json(), report.candidate.config),
        )
        return _apply_change(store, policy, change, by, None, now)


def rollback(store: Store, by: str, now: datetime, own: Iterable[Analyzer]) -> Event:
    """Roll back the latest adoption that still stands.

    If the file was edited after the adoption, only the adopted values are reverted.
    """
    _require_name(by)
    if not standing_adoptions(policy_history(store.ledger())):
        raise InputError("No adoption is left to roll back. `loop policy` shows the history.")
    with store.lock():
        event, adoption = standing_adoptions(policy_history(store.ledger()))[-1]
        text, before, after = policy_text(store), adoption.after, adoption.before
        restored, policy = adoption.text_before, None
        # A file that has been broken since is replaced whole. The event keeps its text.
        with suppress(InputError):
            policy = load_policy(store, own)
            if text not in (adoption.text_after, adoption.text_before):
                before = policy.to_json()
                restored = with_changes(
                    text, before, _reverted(before, adoption.after, adoption.before)
                )
                after = policy_from_text(restored, store, own).to_json()
        change = PolicyChange(
            action="rollback", before=before, after=after, text_before=text, text_after=restored
        )
        return _apply_change(store, policy, change, by, event.event_id, now)


def _reverted(current: Any, adopted: Any, earlier: Any) -> Any:
    """Put back each value that is still as it was adopted. One that was set since then stays."""
    if current == adopted:
        return earlier
    if not all(isinstance(each, dict) for each in (current, adopted, earlier)):
        return current
    return {
        name: _reverted(value, adopted.get(name), earlier.get(name))
        for name, value in current.items()
    }


def _require_name(by: str) -> None:
    if not by.strip():
        raise InputError("Say who decides this: give a name.")


def _apply_change(
    store: Store,
    policy: Policy | None,
    change: PolicyChange,
    by: str,
    supersedes: str | None,
    now: datetime,
) -> Event:
    """Record the change in the ledger, and then write the policy file."""
    ledger = store.ledger()
    edit = policy and unrecorded_edit(ledger, policy.defaults(), policy.to_json())
    entries = [*([entry_for(edit)] if edit else ()), entry_for(change, by.strip(), supersedes)]
    # The record comes first. A crash then leaves the old policy, never a new one that nobody chose.
    event = ledger.append(entries, now)[-1]
    write_policy_text(store, change.text_after)
    return event
