"""Recording a person's review of a finding: one in the queue or, in hindsight, one of a replay."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import TypeVar

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.effects.actions import read_actions
from replay_tui.core.effects.cases import case_fields
from replay_tui.core.graph.naming import ambiguous, not_found
from replay_tui.core.model.events import Event
from replay_tui.core.repository.source import identify_source
from replay_tui.core.store.ledger import NewEvent
from replay_tui.core.store.store import Store
from replay_tui.loop.findings import Decision, Finding
from replay_tui.loop.history import LoopHistory, Review, ReviewData
from replay_tui.loop.replay.report import Report

F = TypeVar("F", bound=Finding)


def review(
    store: Store,
    names: Iterable[str],
    decision: Decision | None,
    note: str,
    report: Report | None,
    now: datetime,
) -> list[Event]:
    """Record one decision on findings of the queue, or of `report`: on all of them, or on none.

    None undoes the last decision.
    """
    if decision not in ("approved", "rejected", None):
        raise InputError(f"A decision is 'approved' or 'rejected', not {decision!r}.")
    data = ReviewData(decision=decision, note=Redactor().text(note))
    known = LoopHistory(store.ledger()).queue.findings.values() if report is None else ()
    reviews = dict(_review_of(name, data, known, report) for name in names)
    if not reviews:
        return []
    source = cache(partial(identify_source, store))
    with store.lock():
        ledger = store.ledger()
        history, entries = LoopHistory(ledger), []
        latest = history.latest_hindsight if report else history.latest_reviews
        for finding_id, each in reviews.items():
            if report is not None and (settled := history.decision_on(finding_id)):
                raise InputError(
                    f"That finding was {settled} in the queue. Change the review there."
                )
            entry = _entry(finding_id, each, latest.get(finding_id))
            if decision is not None:
                finding = each.hindsight or history.queue.findings[finding_id]
                fields = _audit_fields(store, finding, decision)
                entry = replace(entry, fields=fields | source("check" in fields))
            entries.append(entry)
        return ledger.append(entries, now)


def _review_of(
    name: str, data: ReviewData, known: Iterable[Finding], report: Report | None
) -> tuple[str, ReviewData]:
    """Give the id under which the named finding is reviewed, and the review's data."""
    if report is None:
        return _find(known, name, "the ledger").id, data
    judged = _find((*report.incumbent.findings, *report.candidate.findings), name, "the report")
    finding_id = (data.decision is None and judged.hindsight) or judged.recorded or judged.id
    return finding_id, data.model_copy(update={"hindsight": judged.bare()})


def _audit_fields(store: Store, finding: Finding, decision: Decision) -> Json:
    """Give the fields that make a reviewed finding an audit, which memory can recall and replay."""
    graph = store.graph()
    with read_actions(store, graph) as actions:
        steps = [graph[i] for i in reversed(finding.evidence) if i in graph]
        fields = case_fields(actions, steps)
    verdict = (
        {"claim_level": "CONFIRMED"}
        if decision == "approved"
        else {"claim_level": "REFUTED", "resolution": "not_a_defect"}
    )
    names = {"finding_id": finding.id, "finding_code": finding.key}
    return fields | verdict | names


def _entry(finding_id: str, data: ReviewData, earlier: Review | None) -> NewEvent:
    if data.decision is None and not (earlier and earlier.data.decision):
        raise InputError("That finding has no decision to undo.")
    said = (data.decision or "decision undone").capitalize()
    return NewEvent(
        "adjudication" if data.decision else "retraction",
        "review",
        finding_id,
        finding_id,
        said
        + (" in hindsight" if data.hindsight else "")
        + (f": {data.note}" if data.note else "."),
        data.to_json(),
        trace_refs=data.hindsight.evidence if data.hindsight else (),
        supersedes=earlier.event.event_id if earlier else None,
    )


def _find(findings: Iterable[F], name: str, place: str) -> F:
    """Find the one finding whose id starts with `name`."""
    prefix = name.removeprefix("finding_")
    matches = {
        finding.id: finding
        for finding in findings
        if len(prefix) >= 4 and finding.id.removeprefix("finding_").startswith(prefix)
    }
    if len(matches) > 1:
        raise ambiguous(name, "findings", [finding.short_id for finding in matches.values()])
    if not matches:
        raise not_found(
            f"No finding in {place} is named {name!r}. `loop queue` lists those waiting."
        )
    return matches.popitem()[1]
