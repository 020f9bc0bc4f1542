"""Replaying blocks into the project's own store."""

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
        for node in self._spool.nodes_with(reference):
            if "Evidence" in node.labels:
                return steps.body_of(node)
        raise KeyError(reference)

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
        self._nodes: list[Json] = []
        self._references: set[str] = set()
        self._learned: list[learned.Learned] = []

    def prepare(self, spool: Spool) -> None:
        placed = []
        for block, node in spool.nodes():
            if learned.LABEL in node.labels:
                self._learned.append(learned.learned_in(node))
            elif "Evidence" in node.labels:
                self._references.add(reference_to(steps.body_of(node)))
            else:
                placed.append(((block, steps.position_of(node)), steps.fields_of_node(node)))
        self._nodes = [fields for _, fields in sorted(placed, key=itemgetter(0))]

    def present(self, ids: Collection[str]) -> set[str]:
        graph = self._store.graph()
        return {node_id for node_id in ids if node_id in graph}

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        linking = [steps.fields_of_edge(edge) for edge in edges]
        with (
            self._store.write() as graph,
            EvidenceWriter(self._store.evidence_path) as evidence,
        ):
            left_alone = self._add_nodes(graph)
            _add_edges(graph, linking)
            taken = [Node(fields) for fields in self._nodes if fields["id"] not in left_alone]
            self._add_evidence(evidence, taken, _SpooledBodies(spool, self._references))
        return Merged(left_alone=tuple(left_alone))

    def _add_nodes(self, graph: GraphTransaction) -> dict[str, None]:
        tombstones, forgotten = Tombstones.of(self._store).runs, set()
        left_alone: dict[str, None] = {}
        for fields in self._nodes:
            node = Node(fields)
            if node.run in tombstones or node.fix_of in forgotten:
                forgotten.add(node.id)
            elif node.id not in graph:
                graph.add_node(fields)
            if node.id in forgotten or graph.as_recorded(node.id) != node:
                left_alone[node.id] = None
        return left_alone

    def _add_evidence(
        self, evidence: EvidenceWriter, nodes: list[Node], bodies: Mapping[str, bytes]
    ) -> None:
        """Store the bodies that these steps name, and what their runs have learned."""
        for node in nodes if bodies else ():
            copy_detail(evidence, node, bodies)
        runs = {node.run for node in nodes}
        for facts, responses in self._learned:
            evidence.learn(
                (fact for fact in facts if fact.run in runs),
                (response for response in responses if response.run in runs),
            )
        evidence.commit()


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
