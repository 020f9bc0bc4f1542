"""`project.blocks`: extracting a block, and replaying blocks."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from replay_tui.blocks.engine import DryRun, Replayed, replay_blocks
from replay_tui.blocks.from_neo4j import Neo4jExtraction, StableIdCoverage
from replay_tui.blocks.from_store import extract_store
from replay_tui.blocks.manifest import read_blocks
from replay_tui.blocks.model import Block
from replay_tui.blocks.neo4j_session import connected, database_of
from replay_tui.blocks.spool import temporary_spool
from replay_tui.blocks.to_neo4j import Neo4jTarget
from replay_tui.blocks.to_store import StoreTarget
from replay_tui.blocks.writing import write_block
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.store.store import Store


@dataclass(frozen=True)
class Extracted:
    """What was written. The fields after `source` are set only for a block from Neo4j."""

    nodes: int
    edges: int
    sha256: str
    source: str
    database: str | None = None
    stable_id_coverage: StableIdCoverage | None = None
    skipped_edges: int = 0
    """The edges left out because one of their nodes has no id."""
    bridges: dict[str, int] = field(default_factory=dict, hash=False)
    """For each other source, how many edges join it to this one. They are not in this block."""

    def to_json(self) -> Json:
        return {
            "nodes": self.nodes,
            "edges": self.edges,
            "sha256": self.sha256,
            "source": self.source,
            "database": self.database,
            "stableIdCoverage": self.stable_id_coverage and self.stable_id_coverage.to_json(),
            "skippedEdges": self.skipped_edges,
            "bridges": self.bridges,
        }


class Blocks:
    """Carries a graph to and from block files."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def extract(
        self,
        out: str | PathLike[str],
        *,
        run: str | None = None,
        with_evidence: bool = False,
        source: str | None = None,
        from_uri: str | None = None,
        bridge_to: str | None = None,
        id_property: str | None = None,
    ) -> Extracted:
        """Write the store, one run of it or, with `from_uri`, one source in Neo4j as a block.

        With `bridge_to`, it holds the edges between that source and `source` instead.
        `id_property` names the property that holds a node's id in Neo4j.
        """
        path = self._store.outside(out)
        if from_uri is None:
            if bridge_to is not None or id_property is not None:
                raise InputError("A bridge and an id property are Neo4j's. Give its URI too.")
            block = extract_store(self._store, run, source, with_evidence)
            return _write_sorted(block, path, block.header["standardKey"])
        if source is None or run is not None or with_evidence:
            raise InputError("From Neo4j, give a source. A run and evidence are the store's.")
        if bridge_to == source:
            raise InputError("A bridge joins two different sources.")
        with connected(from_uri) as session:
            database, extraction = database_of(session), Neo4jExtraction(session, id_property)
            if bridge_to is None:
                block, bridges = extraction.standard(source), extraction.bridges_of(source)
            else:
                block, bridges = extraction.bridge(source, bridge_to), {}
            return replace(
                _write_sorted(block, path, source),
                database=database,
                stable_id_coverage=extraction.coverage,
                skipped_edges=extraction.skipped_edges,
                bridges=bridges,
            )

    def replay(
        self,
        *paths: str | PathLike[str],
        to: str | None = None,
        graph_name: str = "replay",
        dry_run: bool = False,
    ) -> Replayed:
        """Replay blocks and manifests in order: into the store, into Neo4j, or nowhere."""
        blocks = read_blocks([Path(path) for path in paths])
        if dry_run or to is None:
            return replay_blocks(blocks, DryRun() if dry_run else StoreTarget(self._store))
        with connected(to) as session:
            return replay_blocks(blocks, Neo4jTarget(session, graph_name))


def _write_sorted(block: Block, path: Path, source: str) -> Extracted:
    with temporary_spool() as spool:
        spool.add(block)
        sha256 = write_block(Block(block.header, spool.sorted_items()), path)
        return Extracted(spool.node_count, spool.edge_count, sha256, source)
