"""A property graph in memory. It is a dry run's target, and says what merging means."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from replay_tui.blocks.engine import Merged
from replay_tui.blocks.model import Block, BlockEdge, BlockNode, Ref, standard_header
from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.naming import not_found


class MemoryGraph:
    def __init__(self) -> None:
        self.nodes: dict[str, BlockNode] = {}
        self.edges: dict[tuple[str, str, str], BlockEdge] = {}
        self.headers: dict[str, Json] = {}

    def prepare(self, blocks: Sequence[Block]) -> None:
        """Do nothing, since memory can hold any block."""

    def present(self, ids: Collection[str]) -> set[str]:
        return self.nodes.keys() & ids

    def merge(self, blocks: Sequence[Block], edges: Sequence[BlockEdge]) -> Merged:
        """Merge nodes by id, and edges by their ends and type.

        Labels add up. Of a property, an embedding or a source, the later one counts.
        """
        for block in blocks:
            for node in block.nodes:
                self.headers[node.ref.source] = block.header
                self.nodes[node.stable_id] = _merged(self.nodes.get(node.stable_id), node)
        for edge in edges:
            known = self.edges.get(edge.key)
            self.edges[edge.key] = (
                replace(edge, properties=known.properties | edge.properties) if known else edge
            )
        return Merged()

    def extract(self, source: str) -> Block:
        """Make a block of the source's nodes, and of the edges between two of them."""
        own = [node for node in self.nodes.values() if node.ref.source == source]
        if not own:
            raise not_found(f"No node is from the source {source!r}.")
        dims = next((len(node.embedding) // 4 for node in own if node.embedding), 1)
        header = self.headers.get(source) or standard_header(source, "uri", dims)
        refs = {node.stable_id: Ref(source, _id_of(node, header)) for node in own}
        nodes = [replace(n, ref=refs[n.stable_id], stable_id=refs[n.stable_id].id) for n in own]
        edges = [
            replace(edge, source=refs[edge.source.id], target=refs[edge.target.id])
            for edge in self.edges.values()
            if edge.source.id in refs and edge.target.id in refs
        ]
        return Block(header, nodes, edges).in_order()


def _merged(known: BlockNode | None, node: BlockNode) -> BlockNode:
    if known is None:
        return node
    vector = node if node.embedding or node.embedding_ref else known
    labels, properties = known.labels | node.labels, known.properties | node.properties
    return replace(vector, ref=node.ref, labels=labels, properties=properties)


def _id_of(node: BlockNode, header: Json) -> str:
    match node.properties.get(str(header.get("stableUriPropertyName"))):
        case [str(node_id)] if node_id:
            return node_id
    return node.stable_id
