"""A person makes a report's candidate the policy, or takes that back. Nothing else writes it."""

from collections.abc import Iterable
from datetime import datetime

from replay_tui.core.errors import InputError
from replay_tui.core.events import Event
from replay_tui.core.store import Store
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.policy import Policy, load_policy, policy_from_text
from replay_tui.loop.policy_file import policy_text, with_changes, write_policy_text
from replay_tui.loop.policy_history import (
    PolicyChange,
    entry_for,
    policy_history,
    standing_adoptions,
    unrecorded_edit,
)
from replay_tui.loop.replay import replay
from replay_tui.loop.report import Report, stale_report
from replay_tui.loop.request import ReplayRequest


def adopt(store: Store, report: Report, by: str, now: datetime, own: Iterable[Analyzer]) -> Event:
    _require_name(by)
    if report.sealed() != report:
        raise stale_report("The report was edited after it was made.")
    with store.lock():
        policy, text = load_policy(store, own), policy_text(store)
        if policy.to_json() != report.incumbent.config:
            raise stale_report("The policy has changed since the report was made.")
        if replay(store, ReplayRequest.that_made(report), now, own) != report:
            raise stale_report("Reviews or steps have come in since the report was made.")
        change = PolicyChange(
            action="adopt",
            before=policy.to_json(),
            after=report.candidate.config,
            report_id=report.report_id,
            verdict=report.verdict,
            text_before=text,
            text_after=with_changes(text, policy.to_json(), report.candidate.config),
        )
        return _carry_out(store, policy, change, by, None, now)


def rollback(store: Store, by: str, now: datetime, own: Iterable[Analyzer]) -> Event:
    """If the file was edited after the adoption, only the adopted values are taken back."""
    _require_name(by)
    if not standing_adoptions(policy_history(store.ledger())):
        raise InputError("No adoption is left to roll back. `loop policy` shows the history.")
    with store.lock():
        event, adoption = standing_adoptions(policy_history(store.ledger()))[-1]
        policy, text = load_policy(store, own), policy_text(store)
        restored = adoption.text_before
        if text not in (adoption.text_after, adoption.text_before):
            restored = with_changes(text, adoption.after, adoption.before)
        after = policy_from_text(restored or "", store, own).to_json()
        change = PolicyChange(
            action="rollback",
            before=policy.to_json(),
            after=after,
            text_before=text,
            text_after=restored,
        )
        return _carry_out(store, policy, change, by, event.event_id, now)


def _require_name(by: str) -> None:
    if not by.strip():
        raise InputError("Say who decides this: give a name.")


def _carry_out(
    store: Store,
    policy: Policy,
    change: PolicyChange,
    by: str,
    supersedes: str | None,
    now: datetime,
) -> Event:
    ledger = store.ledger()
    edit = unrecorded_edit(ledger, policy.defaults(), policy.to_json())
    entries = [*([entry_for(edit)] if edit else ()), entry_for(change, by.strip(), supersedes)]
    # The record comes first. A crash then leaves the old policy, never a new one that nobody chose.
    event = ledger.append(entries, now)[-1]
    write_policy_text(store, change.text_after)
    return event
