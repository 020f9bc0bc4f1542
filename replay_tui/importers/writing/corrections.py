"""Comparing a stored step with a new reading of it.

A step is never changed. What the new reading adds or corrects goes into a node of its own, which
readers see as part of the step.
"""

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.facts import call_facts
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence
from replay_tui.importers.writing.describer import DescribedStep

# These tell where a step stands, and not what it is.
_PLACEMENT = ("runInfo", "timeUnknown", "insertedBefore", "withdrawn")


def awaits_outcome(step: Node) -> bool:
    """Tell whether a stored call's result has yet to come."""
    return bool(step.tool) and (not step.text("output") or "running" in step.meta)


def lacks_tokens(step: Node, tokens: int | None) -> bool:
    """Tell whether a step was stored before its transcript had told what it cost."""
    return bool(tokens) and "tokens" not in step.meta


def is_better(
    described: DescribedStep,
    stored: Node,
    evidence: Evidence,
    is_outdated: bool,
    is_provisional: bool,
) -> bool:
    """Tell whether a reading knows more than the stored step. One from a shorter copy does not."""
    if stored.text("output") and "output" not in described.meta:
        return False
    if stored.text("input") not in evidence or lacks_tokens(stored, described.meta.get("tokens")):
        return True
    if is_outdated and not is_provisional:
        is_behind = "running" in described.meta and "reader" in stored.meta
        return not is_behind and _differs(described, stored)
    if ("abridged" in stored.meta) != ("abridged" in described.meta) and not awaits_outcome(stored):
        return "abridged" in stored.meta
    if stored.tool:
        is_final = "running" not in described.meta
        return "output" in described.meta and (is_final or not stored.text("output"))
    return described.text_length > len(load_detail(evidence, stored).text)


def _differs(described: DescribedStep, stored: Node) -> bool:
    """Tell whether a reader would see a difference. An old step's label holds its subject."""
    changed = changes_to(stored, described.meta).keys() - {"run", "reader", "subject"}
    has_same_subject = described.meta.get("subject") in (None, call_facts(stored).subject)
    return bool(changed) or described.label != stored.label or not has_same_subject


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
    node_id = "node_" + content_hash(earlier.id if earlier else step.id, "result")
    meta = {"run": step.run, "kind": "result", "resultOf": step.id} | changes
    graph.add_node({"id": node_id, "label": label, "type": "step", "createdAt": at, "meta": meta})
