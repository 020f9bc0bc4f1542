"""Where imported steps go: one write to the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from replay_tui.core.banned import Banned
from replay_tui.core.evidence import EvidenceWriter
from replay_tui.core.graph import Draft
from replay_tui.core.store import Store
from replay_tui.importers.subagents import link_subagents


@dataclass(frozen=True)
class Destination:
    draft: Draft
    evidence: EvidenceWriter
    root: Path
    now: datetime
    banned: Banned
    runs: set[str] = field(default_factory=set)
    """Those that were written to."""


@contextmanager
def destination_in(store: Store, now: datetime) -> Iterator[Destination]:
    """One write to the store, for any number of sources."""
    with store.write() as draft, EvidenceWriter(store.evidence_path) as evidence:
        destination = Destination(draft, evidence, store.root, now, Banned.by(store.ledger()))
        yield destination
        link_subagents(draft, destination.runs)
        evidence.commit()
