"""The project's own store, as a block's source and as its target."""

import posixpath
from collections.abc import Collection, Sequence

from replay_tui.blocks import learned, steps
from replay_tui.blocks.engine import Merged
from replay_tui.blocks.model import Block, BlockEdge, standard_header
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import fact_on, family_of, nodes_of_runs
from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.core.store.detail import copy_detail, references_of
from replay_tui.core.store.evidence import EvidenceWriter
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import Tombstones


def extract_store(store: Store, run: str | None, source: str | None, with_evidence: bool) -> Block:
    graph = store.graph()
    only = None if run is None else nodes_of_runs(graph, family_of(graph, find_run(graph, run)))
    chosen = [graph.as_recorded(i) for i in graph.ids() if only is None or i in only]
    source = source or _name_of(chosen)
    nodes = [steps.step_node(node.to_json(), source, place) for place, node in enumerate(chosen)]
    edges: dict[tuple[str, str, str], BlockEdge] = {}
    for fields in store.document().edges:
        if only is None or only.issuperset((fields["from"], fields["to"])):
            fix = graph.get(fields["from"]) if fields["kind"] == "impact" else None
            edge = steps.step_edge(fields, source, bool(fix and fix.text("impactFrom") == "named"))
            edges.setdefault(edge.key, edge)
    with store.evidence() as evidence:
        references = dict.fromkeys(
            ref
            for node in (chosen if with_evidence else ())
            for ref in references_of(evidence, node)
        )
        bodies = (evidence.get_bytes(reference) for reference in references)
        nodes += [steps.evidence_node(body, source) for body in bodies if body is not None]
        for name in dict.fromkeys(node.run for node in chosen) if with_evidence else ():
            if any(rows := evidence.learned_by(name)):
                nodes.append(learned.learned_node(rows, source))
    return Block(standard_header(source, "id"), nodes, list(edges.values())).in_order()


def _name_of(nodes: list[Node]) -> str:
    """Name a history by its own content, so that a copy in another folder gives the same bytes."""
    folders = (posixpath.basename(fact_on(node, "folder")) for node in nodes)
    return next(
        filter(None, folders), "history" + "".join(f"-{node.short_id}" for node in nodes[:1])
    )


class StoreTarget:
    """Replays blocks into the store. It never changes a node that is there."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._nodes: list[Json] = []
        self._bodies: dict[str, bytes] = {}
        self._learned: list[learned.Learned] = []

    def prepare(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            for node in sorted(block.nodes, key=steps.position_of):
                if learned.LABEL in node.labels:
                    self._learned.append(learned.learned_in(node))
                elif "Evidence" in node.labels:
                    self._bodies[node.stable_id] = steps.body_of(node)
                else:
                    self._nodes.append(steps.fields_of_node(node))

    def present(self, ids: Collection[str]) -> set[str]:
        graph = self._store.graph()
        return {node_id for node_id in ids if node_id in graph}

    def merge(self, blocks: Sequence[Block], edges: Sequence[BlockEdge]) -> Merged:
        linking = [steps.fields_of_edge(edge) for edge in edges]
        with (
            self._store.write() as graph,
            EvidenceWriter(self._store.evidence_path) as evidence,
        ):
            left_alone = self._add_nodes(graph)
            _add_edges(graph, linking)
            taken = [Node(fields) for fields in self._nodes if fields["id"] not in left_alone]
            self._add_evidence(evidence, taken)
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

    def _add_evidence(self, evidence: EvidenceWriter, nodes: list[Node]) -> None:
        """Store the bodies that these steps name, and what their runs have learned."""
        for node in nodes if self._bodies else ():
            copy_detail(evidence, node, self._bodies)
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
