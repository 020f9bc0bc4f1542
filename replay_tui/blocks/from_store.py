"""Extracting a block from the project's own store."""

import posixpath
from collections.abc import Collection, Iterator

from replay_tui.blocks import history_items, learned
from replay_tui.blocks.model import Block, BlockEdge, BlockNode, standard_header
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import fact_on, family_of, nodes_of_runs
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import references_of
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store

_PARSED_AT_ONCE = 200


def extract_store(store: Store, run: str | None, source: str | None, with_evidence: bool) -> Block:
    """Give the store, or one run, as a block. Its items are unsorted, and read when asked for."""
    graph = store.graph()
    only = None if run is None else nodes_of_runs(graph, family_of(graph, find_run(graph, run)))
    name = source or _name_of(_recorded(graph, only))

    def items() -> Iterator[BlockNode | BlockEdge]:
        for place, node in enumerate(_recorded(graph, only)):
            yield history_items.step_node(node.to_json(), name, place)
        yield from _edges(graph, only, name)
        if with_evidence:
            with store.evidence() as evidence:
                yield from _evidence_of(_recorded(graph, only), evidence, name)

    return Block(standard_header(name, "id"), items())


def _recorded(graph: Graph, only: Collection[str] | None) -> Iterator[Node]:
    """Give the nodes without their late results, parsed a page at a time to keep memory low."""
    wanted = {graph.position(i) for i in graph.ids() if only is None or i in only}
    for page in sorted({position // _PARSED_AT_ONCE for position in wanted}):
        start = page * _PARSED_AT_ONCE
        parsed = graph.text.nodes(start, min(start + _PARSED_AT_ONCE, graph.text.node_count))
        yield from (Node(fields) for at, fields in enumerate(parsed, start) if at in wanted)


def _edges(graph: Graph, only: Collection[str] | None, source: str) -> Iterator[BlockEdge]:
    seen = set()
    for fields in graph.text.edges():
        if only is None or (fields["from"] in only and fields["to"] in only):
            fix = graph.get(fields["from"]) if fields["kind"] == "impact" else None
            edge = history_items.step_edge(
                fields, source, bool(fix and fix.text("impactFrom") == "named")
            )
            if edge.key not in seen:
                seen.add(edge.key)
                yield edge


def _evidence_of(nodes: Iterator[Node], evidence: Evidence, source: str) -> Iterator[BlockNode]:
    """Give each body once, in the steps' order, so that a pack is seldom decompressed twice."""
    seen, runs = set(), set()
    for node in nodes:
        for reference in references_of(evidence, node):
            if reference not in seen and (body := evidence.get_bytes(reference)) is not None:
                seen.add(reference)
                yield history_items.evidence_node(body, source)
        if node.run not in runs:
            runs.add(node.run)
            if any(rows := evidence.learned_by(node.run)):
                yield learned.learned_node(rows, source)


def _name_of(nodes: Iterator[Node]) -> str:
    """Name a history by its own content, so that a copy in another folder gives the same bytes."""
    fallback = ""
    for node in nodes:
        if folder := posixpath.basename(fact_on(node, "folder")):
            return folder
        fallback = fallback or f"history-{node.short_id}"
    return fallback or "history"
