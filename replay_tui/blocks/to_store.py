"""Replaying blocks into the project's own store."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import itemgetter

from replay_tui.blocks import learned, steps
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
        return steps.body_of(self._spool.node_with(reference, "Evidence"))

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
        """As JSON, which takes a fraction of the memory that their fields do."""
        self._references: set[str] = set()
        self._learned: list[str] = []

    def prepare(self, spool: Spool) -> None:
        placed = []
        for block, node in spool.nodes():
            if learned.LABEL in node.labels:
                learned.learned_in(node)
                self._learned.append(node.stable_id)
            elif "Evidence" in node.labels:
                self._references.add(reference_to(steps.body_of(node)))
            else:
                text = json.dumps(steps.fields_of_node(node))
                placed.append(((block, steps.position_of(node)), text))
        self._steps = [text for _, text in sorted(placed, key=itemgetter(0))]

    def present(self, ids: Collection[str]) -> set[str]:
        graph = self._store.graph()
        return {node_id for node_id in ids if node_id in graph}

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        linking = [_interned(steps.fields_of_edge(edge)) for edge in edges]
        with (
            self._store.write() as graph,
            EvidenceWriter(self._store.evidence_path) as evidence,
        ):
            taken, left_alone = self._add_nodes(graph)
            _add_edges(graph, linking)
            # The evidence needs their room.
            linking.clear()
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
    """Have equal names and texts share their memory: most recur in every step of a run."""
    return {sys.intern(k): sys.intern(v) if isinstance(v, str) else v for k, v in fields.items()}


def _add_edges(graph: GraphTransaction, edges: list[Json]) -> None:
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
