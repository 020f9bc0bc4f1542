"""Where imported steps go: one write to the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from replay_tui.core.graph.transaction import GraphTransaction
from replay_tui.core.store.evidence import EvidenceWriter
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import Tombstones
from replay_tui.importers.writing.location import Locator
from replay_tui.importers.writing.outdated import OutdatedRuns
from replay_tui.importers.writing.subagents import link_subagents


@dataclass(frozen=True)
class ImportTransaction:
    graph: GraphTransaction
    evidence: EvidenceWriter
    locator: Locator
    now: datetime
    tombstones: Tombstones
    outdated: OutdatedRuns
    first_new: int
    """The position of the first node that this import added, in this write or an earlier one."""
    runs: set[str] = field(default_factory=set)
    """Those that were written to."""


@contextmanager
def import_transaction(store: Store, now: datetime, first_new: int) -> Iterator[ImportTransaction]:
    """One write to the store, for any number of sources."""
    with store.write() as graph, EvidenceWriter(store.evidence_path) as evidence:
        tombstones, outdated = Tombstones.of(store), OutdatedRuns(graph, evidence)
        locator = Locator(store.root)
        transaction = ImportTransaction(
            graph, evidence, locator, now, tombstones, outdated, first_new
        )
        yield transaction
        link_subagents(graph, transaction.runs)
        evidence.commit()
