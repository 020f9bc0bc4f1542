"""Replaying blocks into the project's own store."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import itemgetter

from replay_tui.blocks import history_items, learned
from replay_tui.blocks.engine import Merged
from replay_tui.blocks.model import BlockEdge
from replay_tui.blocks.spool import Spool
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.core.store.detail import copy_detail
from replay_tui.core.store.evidence import EvidenceWriter, reference_to
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import Tombstones


class _SpooledBodies(Mapping[str, bytes]):
    """The bodies in a spool, by their references. Each is read when it is asked for."""

    def __init__(self, spool: Spool, references: set[str]) -> None:
        self._spool, self._references = spool, references

    def __getitem__(self, reference: str) -> bytes:
        return history_items.body_of(self._spool.node_with(reference, history_items.EVIDENCE_LABEL))

    def __contains__(self, reference: object) -> bool:
        return reference in self._references

    def __iter__(self) -> Iterator[str]:
        return iter(self._references)

    def __len__(self) -> int:
        return len(self._references)


class StoreTarget:
    """Replays blocks into the store. It never changes a node that is there."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._steps: list[str] = []
        """The steps and fixes in order, as JSON text, which takes far less memory than dicts."""
        self._references: set[str] = set()
        self._learned: list[str] = []

    def prepare(self, spool: Spool) -> None:
        placed = []
        for block, node in spool.nodes():
            if learned.LABEL in node.labels:
                learned.learned_in(node)  # Only to validate it before anything is written.
                self._learned.append(node.stable_id)
            elif history_items.EVIDENCE_LABEL in node.labels:
                self._references.add(reference_to(history_items.body_of(node)))
            else:
                text = json.dumps(history_items.fields_of_node(node))
                placed.append(((block, history_items.position_of(node)), text))
        self._steps = [text for _, text in sorted(placed, key=itemgetter(0))]

    def present(self, ids: Collection[str]) -> set[str]:
        graph = self._store.graph()
        return {node_id for node_id in ids if node_id in graph}

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        edge_fields = [_interned(history_items.fields_of_edge(edge)) for edge in edges]
        with (
            self._store.write() as graph,
            EvidenceWriter(self._store.evidence_path) as evidence,
        ):
            taken, left_alone = self._add_nodes(graph)
            _add_edges(graph, edge_fields)
            # Free their memory before the evidence is loaded.
            edge_fields.clear()
            self._steps.clear()
            self._add_evidence(evidence, taken, spool)
        return Merged(left_alone=left_alone)

    def _add_nodes(self, graph: GraphTransaction) -> tuple[list[Node], tuple[str, ...]]:
        """Add the new nodes. Give those that the store now has, and the ids of the rest."""
        tombstones, forgotten = Tombstones.of(self._store).runs, set()
        taken: dict[str, Node] = {}
        left_alone: dict[str, None] = {}
        for text in self._steps:
            node = Node(fields := json.loads(text, object_hook=_interned))
            if node.run in tombstones or node.fix_of in forgotten:
                forgotten.add(node.id)
            elif node.id not in graph:
                graph.add_node(fields)
            if node.id in forgotten or graph.as_recorded(node.id) != node:
                left_alone[node.id] = None
            else:
                taken[node.id] = graph.as_recorded(node.id)
        return [node for node in taken.values() if node.id not in left_alone], tuple(left_alone)

    def _add_evidence(self, evidence: EvidenceWriter, nodes: list[Node], spool: Spool) -> None:
        """Store the bodies that these steps name, and what their runs have learned."""
        bodies = _SpooledBodies(spool, self._references)
        for node in nodes if bodies else ():
            copy_detail(evidence, node, bodies)
        runs = {node.run for node in nodes}
        for stable_id in self._learned:
            facts, responses = learned.learned_in(spool.node_with(stable_id, learned.LABEL))
            evidence.learn(
                (fact for fact in facts if fact.run in runs),
                (response for response in responses if response.run in runs),
            )
        evidence.commit()


def _interned(fields: Json) -> Json:
    """Intern names and texts, to save memory: most recur in every step of a run."""
    return {sys.intern(k): sys.intern(v) if isinstance(v, str) else v for k, v in fields.items()}


def _add_edges(graph: GraphTransaction, edges: list[Json]) -> None:
    """Add the edges whose ends are both in the graph, or raise if that would close a cycle."""
    on_cycles = _on_cycles(graph)
    whole = (fields for fields in edges if fields["from"] in graph and fields["to"] in graph)
    for fields in sorted(whole, key=lambda f: (graph.position(f["to"]), graph.position(f["from"]))):
        graph.add_edge(Edge(fields["from"], fields["to"], fields["kind"]), fields)
    if closed := sorted(_on_cycles(graph) - on_cycles):
        raise InputError(
            f"The blocks would close a cycle through {closed[0]}. Nothing was written.",
            "replay.cycle_detected",
        )


def _on_cycles(graph: Graph) -> set[str]:
    return {node_id for cycle in graph.cycles() for node_id in cycle}
