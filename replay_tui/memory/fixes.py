"""Every fix is an audit, under the fix's own id. Its triage verdicts are events of that audit."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from replay_tui.core.base.jsontext import Json, content_hash, without_empty
from replay_tui.core.effects.actions import read_actions
from replay_tui.core.effects.cases import case_fields
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.events import Event
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.source import identify_source
from replay_tui.core.store.ledger import Ledger, NewEvent, event_from
from replay_tui.core.store.store import Store


def record_fix(store: Store, fix: Node, failures: Sequence[Node], now: datetime) -> None:
    """Open a fix's audit in the ledger.

    `failures` are later steps that failed and that depend on the step which was wrong.
    """
    with store.lock(), read_actions(store, store.graph()) as actions:
        graph = actions.graph
        steps = [graph[fix.fix_of], *failures]
        fields = case_fields(actions, steps)
        entry = _entry(
            fix, [step.id for step in steps], fields | identify_source(store, "check" in fields)
        )
        store.ledger().append([entry], now)


def unrecorded_fixes(graph: Graph, ledger: Ledger) -> Iterator[Event]:
    """Make an event for each fix that is only in the graph, from a block or another tool."""
    recorded = {e.audit_id for e in ledger.events if e.subject and e.subject.kind == "fix"}
    for fix in graph.fixes():
        if fix.id not in recorded and (target := graph.get(fix.fix_of)):
            case = {name: getattr(target, name) for name in ("tool", "command", "error", "files")}
            entry = _entry(fix, [target.id], {"case": without_empty(case)})
            event = event_from(entry, fix.created_at, fix.created_at, 0)
            yield event.model_copy(update={"event_id": "event_" + content_hash("fix", fix.id)})


def _entry(fix: Node, step_ids: list[str], fields: Json) -> NewEvent:
    return NewEvent(
        "adjudication",
        "fix",
        fix.id,
        fix.id,
        ": ".join(filter(None, (fix.label, fix.text("summary")))),
        trace_refs=tuple(step_ids),
        fields=fields | {"claim_level": "CONFIRMED", "resolution": "fixed"},
    )
