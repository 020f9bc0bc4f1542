"""Recognising steps that a session repeats from another, as one does that was resumed or forked."""

from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.tombstones import Tombstones, fingerprint
from replay_tui.importers.writing.describer import StepHead

# A shorter key may be a mere position, which unrelated runs share.
_SHORTEST_UNIQUE_KEY = 12


def step_id(format_name: str, run: str, key: str) -> str:
    return "node_" + content_hash(format_name, run, key)


def originals_of(graph: Graph, format_name: str, step: StepHead) -> list[Node]:
    """Find the steps of other runs that have this one's key and its time."""
    if step.at is None or len(step.key) < _SHORTEST_UNIQUE_KEY:
        return []
    others = (node for node in graph.steps_at(step.at) if node.run != step.run)
    return [node for node in others if node.id == step_id(format_name, node.run, step.key)]


def is_copy_of_forgotten(tombstones: Tombstones, format_name: str, step: StepHead) -> bool:
    return step.at is not None and any(
        fingerprint(step_id(format_name, run, step.key), step.at, step.kind)
        in tombstones.fingerprints
        for run in tombstones.runs
    )
