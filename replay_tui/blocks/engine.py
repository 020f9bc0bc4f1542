"""Replaying blocks into a target: check everything, then all nodes, then all edges."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from replay_tui.blocks.model import Block, BlockEdge, BlockNode
from replay_tui.blocks.spool import Spool, temporary_spool
from replay_tui.core.base.jsontext import Json

TIERS = ("spec-authoritative", "embedding-inferred", "structural", "user-asserted")


@dataclass(frozen=True)
class Merged:
    """What a target reports after writing."""

    indexes: tuple[str, ...] = ()
    left_alone: tuple[str, ...] = ()
    """Nodes that were not written: the target has another with that id, or forgot their run."""
    database: str | None = None


class ReplayTarget(Protocol):
    """A place into which blocks can be replayed: the store, Neo4j, or nowhere."""

    def prepare(self, spool: Spool) -> None:
        """Get ready for the blocks, and raise before any write if they cannot be held."""

    def present(self, ids: Collection[str]) -> set[str]:
        """Tell which of these nodes it has already."""

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        """Write the blocks' nodes, and these of their edges. Doing it again changes nothing."""


class DryRun:
    """A target that is empty, takes any block and keeps nothing."""

    def prepare(self, spool: Spool) -> None:
        pass

    def present(self, ids: Collection[str]) -> set[str]:
        return set()

    def merge(self, spool: Spool, edges: Iterable[BlockEdge]) -> Merged:
        return Merged()


@dataclass(frozen=True)
class Replayed:
    """What a replay did. The counts are of rows handled, so a second replay gives the same."""

    nodes_merged: int
    edges_merged: int
    dangling_refs: tuple[Json, ...]
    indexes_built: tuple[str, ...]
    left_alone: tuple[str, ...]
    database: str | None = None
    """The one in Neo4j that was written to."""

    def to_json(self) -> Json:
        return {
            "nodesMerged": self.nodes_merged,
            "edgesMerged": self.edges_merged,
            "danglingRefs": list(self.dangling_refs),
            "indexesBuilt": list(self.indexes_built),
            "leftAlone": list(self.left_alone),
            "database": self.database,
        }


def replay_blocks(blocks: Iterable[Block], target: ReplayTarget) -> Replayed:
    """Merge the blocks into the target. An edge with a missing end is skipped and reported.

    Each file is read once, into a spool, so what is written is what was checked.
    """
    with temporary_spool() as spool:
        for block in blocks:
            spool.add(Block(block.header, _with_tiers(block.items)))
        target.prepare(spool)
        missing = spool.outside_ends()
        missing -= target.present(missing)
        dangling = tuple(
            _dangling(spool.headers[number], edge, end)
            for number, edge in spool.edges()
            if (end := _missing_end(edge, missing))
        )
        whole = (edge for _, edge in spool.edges() if not _missing_end(edge, missing))
        merged = target.merge(spool, whole)
        counts = spool.node_count, spool.edge_count - len(dangling)
    return Replayed(*counts, dangling, merged.indexes, merged.left_alone, merged.database)


def _with_tiers(items: Iterable[BlockNode | BlockEdge]) -> Iterator[BlockNode | BlockEdge]:
    """Pass the items on, and refuse an edge without a valid tier."""
    valid = [[tier] for tier in TIERS]
    for item in items:
        if isinstance(item, BlockEdge) and item.properties.get("provenanceTier") not in valid:
            raise item.location.invalid(
                "properties.provenanceTier", f"must be one of {', '.join(TIERS)}"
            )
        yield item


def _missing_end(edge: BlockEdge, missing: set[str]) -> str | None:
    if edge.source.id in missing:
        return "both" if edge.target.id in missing else "from"
    return "to" if edge.target.id in missing else None


def _dangling(header: Json, edge: BlockEdge, missing: str) -> Json:
    return {
        "blockType": header["blockType"],
        "edgeType": edge.type,
        "fromRef": edge.source._asdict(),
        "toRef": edge.target._asdict(),
        "missingEndpoint": missing,
    }
