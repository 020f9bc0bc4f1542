"""The commands `add`, `link` and `fix`: the ways in which a person adds to the graph."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json, content_hash, without_empty
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_node, find_run
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import STATUSES, Edge, Node
from replay_tui.core.store.store import Store


@dataclass(frozen=True)
class Fix:
    node: Node
    impact: tuple[str, ...]

    def to_json(self) -> Json:
        return {"node": self.node.to_json(), "impact": list(self.impact)}


def add_step(store: Store, label: str, meta: Json, after: str | None, now: datetime) -> Node:
    _require_label(label)
    if meta.get("status") not in (None, *STATUSES):
        raise InputError(f"The status {meta['status']!r} is not one of {', '.join(STATUSES)}.")
    if meta.get("run") == "last":
        meta = meta | {"run": find_run(store.graph(), "last")}
    previous = None if after is None else find_node(store.graph(), after)
    with store.write() as transaction:
        step = _append(transaction, {"label": label, "type": "step"}, meta, now)
        if previous is not None:
            transaction.add_edge(Edge(find_node(transaction, previous.id).id, step.id, "next"))
        return step


def link(store: Store, source_name: str, target_name: str) -> Edge:
    # Names are looked up before the write as well, so that a typing error creates nothing.
    names = [find_node(store.graph(), name).id for name in (source_name, target_name)]
    with store.write() as transaction:
        source, target = (find_node(transaction, name) for name in names)
        edge = Edge(source.id, target.id, "next")
        if not transaction.has_edge(edge) and transaction.reaches(target.id, source.id):
            first, second = one_line(source.label, 40), one_line(target.label, 40)
            cause = "to itself" if source == target else f"to {second!r}, which leads back to it,"
            raise InputError(
                f"A link from {first!r} {cause} would close a cycle.", "replay.cycle_detected"
            )
        transaction.add_edge(edge)
        return edge


def add_fix(
    store: Store,
    target_name: str,
    label: str,
    meta: Json,
    impacted: Callable[[Graph, str], Iterable[str]],
    now: datetime,
) -> Fix:
    """Record a fix. `impacted` chooses its steps inside the write, so no new one is missed."""
    _require_label(label)
    target_id = find_node(store.graph(), target_name).id
    with store.write() as transaction:
        target = find_node(transaction, target_id)
        impact = tuple(dict.fromkeys(impacted(transaction, target.id)))
        fix = _append(transaction, {"label": label, "type": "fix", "fixOf": target.id}, meta, now)
        for node_id in impact:
            transaction.add_edge(Edge(fix.id, node_id, "impact"))
        return Fix(fix, impact)


def _require_label(label: str) -> None:
    if not label.strip():
        raise InputError("A label is needed: a few words that say what.", "replay.missing_label")


def _append(transaction: GraphTransaction, fields: Json, meta: Json, now: datetime) -> Node:
    content = Redactor().value(
        fields | {"createdAt": format_time(now), "meta": without_empty(meta)}
    )
    node_id = "node_" + content_hash(content, transaction.last_id)
    return transaction.add_node({"id": node_id} | content)
