"""The edits of many steps at once, for a reader that needs nothing else of their details."""

import json
from collections.abc import Sequence

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.evidence import Evidence

_BODIES_IN_A_QUERY = 200


def load_edits(evidence: Evidence, steps: Sequence[Node]) -> list[list[Edit] | None]:
    """Load each step's edits, or None for a step whose input is missing.

    This is several times quicker than `load_detail`: it reads neither the outputs nor the files
    as they were before, so `Edit.before` is always None.
    """
    references = [step.text("input") for step in steps]
    edits: list[list[Edit] | None] = []
    for start in range(0, len(references), _BODIES_IN_A_QUERY):
        batch = references[start : start + _BODIES_IN_A_QUERY]
        bodies = evidence.texts(*batch)
        edits += (_edits_in(bodies.get(r, "")) if r.startswith("sha256:") else [] for r in batch)
    return edits


def _edits_in(body: str) -> list[Edit] | None:
    try:
        fields = json.loads(body)
    except ValueError:
        return None
    if not isinstance(fields, dict):
        return None
    return [Edit(**edit | {"before": None}) for edit in fields.get("edits", ())]
