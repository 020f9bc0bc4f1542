"""`evidence.db`: the bodies that the graph names, their word index, and what runs learn later."""

from replay_tui.core.store.evidence.bodies import (
    CUT_MARK,
    body_from_json,
    body_to_json,
    cut,
    is_reference,
    reference_to,
)
from replay_tui.core.store.evidence.learned import RunFact, StoredResponse
from replay_tui.core.store.evidence.reader import Candidates, Evidence
from replay_tui.core.store.evidence.writer import Body, EvidenceWriter

__all__ = [
    "CUT_MARK",
    "Body",
    "Candidates",
    "Evidence",
    "EvidenceWriter",
    "RunFact",
    "StoredResponse",
    "body_from_json",
    "body_to_json",
    "cut",
    "is_reference",
    "reference_to",
]
