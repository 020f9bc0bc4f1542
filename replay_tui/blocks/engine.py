"""Replaying blocks into a target: check everything, then all nodes, then all edges."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from replay_tui.blocks.model import Block, BlockEdge
from replay_tui.core.base.jsontext import Json

TIERS = ("spec-authoritative", "embedding-inferred", "structural", "user-asserted")


@dataclass(frozen=True)
class Merged:
    indexes: tuple[str, ...] = ()
    left_alone: tuple[str, ...] = ()
    """Nodes that the target would not take: it has another of that id, or forgot their run."""


class Target(Protocol):
    """A place into which blocks can be replayed: the store, Neo4j, or memory."""

    def prepare(self, blocks: Sequence[Block]) -> None:
        """Get ready for the blocks, and raise before any write if they cannot be held."""

    def present(self, ids: Collection[str]) -> set[str]: ...

    def merge(self, blocks: Sequence[Block], edges: Sequence[BlockEdge]) -> Merged:
        """Write the blocks' nodes, and these of their edges. Doing it again changes nothing."""


@dataclass(frozen=True)
class Replayed:
    """What a replay did. The counts are of rows handled, so a second replay gives the same."""

    nodes_merged: int
    edges_merged: int
    dangling_refs: tuple[Json, ...]
    indexes_built: tuple[str, ...]
    left_alone: tuple[str, ...]

    def to_json(self) -> Json:
        return {
            "nodesMerged": self.nodes_merged,
            "edgesMerged": self.edges_merged,
            "danglingRefs": list(self.dangling_refs),
            "indexesBuilt": list(self.indexes_built),
            "leftAlone": list(self.left_alone),
        }


def replay_blocks(blocks: Sequence[Block], target: Target) -> Replayed:
    """Merge the blocks into the target. An edge with a missing end is skipped and reported."""
    edges = [(block, edge) for block in blocks for edge in block.edges]
    for _, edge in edges:
        if edge.properties.get("provenanceTier") not in [[tier] for tier in TIERS]:
            raise edge.origin.invalid(
                "properties.provenanceTier", f"must be one of {', '.join(TIERS)}"
            )
    target.prepare(blocks)
    known = {node.stable_id for block in blocks for node in block.nodes}
    known |= target.present(
        {end.id for _, edge in edges for end in (edge.source, edge.target)} - known
    )
    whole, dangling = [], []
    for block, edge in edges:
        missing = [
            name
            for name, end in (("from", edge.source), ("to", edge.target))
            if end.id not in known
        ]
        if missing:
            dangling.append(_dangling(block, edge, "both" if len(missing) == 2 else missing[0]))
        else:
            whole.append(edge)
    merged = target.merge(blocks, whole)
    nodes = sum(len(block.nodes) for block in blocks)
    return Replayed(nodes, len(whole), tuple(dangling), merged.indexes, merged.left_alone)


def _dangling(block: Block, edge: BlockEdge, missing: str) -> Json:
    return {
        "blockType": block.header["blockType"],
        "edgeType": edge.type,
        "fromRef": edge.source._asdict(),
        "toRef": edge.target._asdict(),
        "missingEndpoint": missing,
    }
