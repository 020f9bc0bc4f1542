"""Comparing a stored step with a new reading of it.

A step is never changed. What the new reading adds or corrects goes into a node of its own, which
readers see as part of the step.
"""

from replay_tui.core.base.jsontext import Json, digest
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence
from replay_tui.importers.writing.describe import Description

# These tell where a step stands, and not what it is.
_PLACEMENT = ("runInfo", "timeUnknown", "insertedBefore", "withdrawn")


def awaits_outcome(step: Node) -> bool:
    """Tell whether a stored call's result has yet to come."""
    return bool(step.tool) and (not step.text("output") or "running" in step.meta)


def is_better(reading: Description, stored: Node, evidence: Evidence) -> bool:
    """Tell whether a reading knows more than the stored step. One from a shorter copy does not."""
    if stored.text("output") and "output" not in reading.meta:
        return False
    if stored.text("input") not in evidence:
        return True
    if stored.tool:
        return "output" in reading.meta and (
            not stored.text("output") or "running" not in reading.meta
        )
    return len(reading.detail.text) > len(load_detail(evidence, stored).text)


def changes_to(stored: Node, meta: Json) -> Json:
    """Give the fields that turn a step's `meta` into another. A null removes one."""
    removed = {name: None for name in stored.meta if name not in meta and name not in _PLACEMENT}
    changes = {name: value for name, value in meta.items() if stored.meta.get(name) != value}
    if "kind" in changes:
        changes["readAs"] = changes.pop("kind")
    return removed | changes


def correct(graph: GraphTransaction, step: Node, label: str, changes: Json, at: str) -> None:
    """Append the node that gives a step a new label and changes its `meta`."""
    earlier = graph.late_result(step.id)
    node_id = "node_" + digest(earlier.id if earlier else step.id, "result")
    meta = {"run": step.run, "kind": "result", "resultOf": step.id} | changes
    graph.add_node({"id": node_id, "label": label, "type": "step", "createdAt": at, "meta": meta})
