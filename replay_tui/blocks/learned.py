"""A run's later facts and its responses' usage, as a block's node and back.

They travel as a body of evidence with one more label, so that release 0.1.0 can ignore them.
"""

import json
from dataclasses import replace
from typing import Any

from replay_tui.blocks.history_items import body_of, evidence_node
from replay_tui.blocks.model import BlockNode
from replay_tui.core.store.evidence import RunFact, StoredResponse

LABEL = "Learned"

Learned = tuple[list[RunFact], list[StoredResponse]]


def learned_node(learned: Learned, source: str) -> BlockNode:
    facts, responses = ([row._asdict() for row in rows] for rows in learned)
    body = json.dumps({"facts": facts, "responses": responses}, separators=(",", ":"))
    node = evidence_node(body.encode(), source)
    return replace(node, labels=node.labels | {LABEL})


def learned_in(node: BlockNode) -> Learned:
    body = body_of(node)
    try:
        fields = json.loads(body)
        return list(map(_fact, fields["facts"])), list(map(_response, fields["responses"]))
    except (LookupError, TypeError, ValueError, RecursionError):
        raise node.location.invalid("properties", "must hold a run's facts and responses") from None


def _fact(fields: Any) -> RunFact:
    match [fields[name] for name in RunFact._fields]:
        case [str(run), str(name), str(value), [*precedence]] if all(map(_is_integer, precedence)):
            if name in ("title", "model", "branch", "commit"):
                return RunFact(run, name, value, tuple(precedence))
    raise ValueError


def _response(fields: Any) -> StoredResponse:
    match row := [fields[name] for name in StoredResponse._fields]:
        case [str(), str(), str(), at_ms, str(), str(), *counts]:
            has_valid_time = at_ms is None or _is_integer(at_ms)
            if has_valid_time and all(_is_integer(count) and count >= 0 for count in counts):
                return StoredResponse._make(row)
    raise ValueError


def _is_integer(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 2**53
