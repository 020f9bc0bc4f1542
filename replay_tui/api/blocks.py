"""`project.blocks`: extracting a block, and replaying blocks."""

import hashlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from replay_tui.blocks.engine import Replayed, replay_blocks
from replay_tui.blocks.in_memory import MemoryGraph
from replay_tui.blocks.in_neo4j import connected
from replay_tui.blocks.in_store import StoreTarget, extract_store
from replay_tui.blocks.manifest import load_blocks
from replay_tui.blocks.writing import block_bytes
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.files import write_output
from replay_tui.core.base.jsontext import Json
from replay_tui.core.store.store import Store


@dataclass(frozen=True)
class Extracted:
    nodes: int
    edges: int
    sha256: str
    source: str

    def to_json(self) -> Json:
        return dict(vars(self))


class Blocks:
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
    ) -> Extracted:
        """Write the store, one run of it or, with `from_uri`, one source in Neo4j as a block."""
        path = self._store.outside(out)
        if from_uri is None:
            block = extract_store(self._store, run, source, with_evidence)
        elif source is None or run is not None or with_evidence:
            raise InputError("From Neo4j, give a source. A run and evidence are the store's.")
        else:
            with connected(from_uri, "") as graph:
                block = graph.extract(source)
        data = block_bytes(block)
        write_output(path, data)
        name = source or block.header["standardKey"]
        return Extracted(len(block.nodes), len(block.edges), hashlib.sha256(data).hexdigest(), name)

    def replay(
        self,
        *paths: str | PathLike[str],
        to: str | None = None,
        graph_name: str = "replay",
        dry_run: bool = False,
    ) -> Replayed:
        """Replay blocks and manifests in order: into the store, into Neo4j, or in memory."""
        blocks = load_blocks([Path(path) for path in paths])
        if dry_run or to is None:
            return replay_blocks(blocks, MemoryGraph() if dry_run else StoreTarget(self._store))
        with connected(to, graph_name) as graph:
            return replay_blocks(blocks, graph)
