"""A block's nodes and properties as Neo4j holds them, and back."""

import json
import math
import struct
from collections.abc import Iterable
from typing import Any

from replay_tui.blocks.model import INDEXED_LABEL, BlockNode, Location, Properties, Ref
from replay_tui.core.base.jsontext import Json

# The properties that a replay adds to a node's own. `_header` is on one node of each source, and
# `_unlabelled` on a node that did not have the indexed label in its block.
_BOOKKEEPING = (
    "stableId",
    "_source",
    "_id",
    "embedding",
    "embeddingRef",
    "embeddingModelVersion",
    "_header",
    "_unlabelled",
)


def quoted(name: str) -> str:
    """Quote a name for Cypher.

    Backslashes are escaped too: Cypher reads one before `u0060` as a backtick, even in quotes.
    """
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def stored_properties(properties: Properties, location: Location) -> Json:
    """Convert properties for Neo4j, where a list of one value is stored as that value."""
    stored = {}
    for name, values in properties.items():
        kinds = {type(value) for value in values}
        values = [float(v) for v in values] if kinds == {int, float} else values
        is_too_large = kinds == {int} and any(abs(value) >= 2**63 for value in values)
        if is_too_large or kinds not in (set(), {str}, {bool}, {int}, {float}, {int, float}):
            raise location.invalid(
                f"properties.{name}", "must be all text, all numbers or all booleans, for Neo4j"
            )
        require_storable(
            f"properties.{name}", location, names=[name], texts=values if kinds == {str} else ()
        )
        stored[name] = values[0] if len(values) == 1 else values
    return stored


def require_storable(
    field: str, location: Location, names: Iterable[str] = (), texts: Iterable[str] = ()
) -> None:
    """Refuse names and texts that Neo4j cannot hold."""
    try:
        for text in (*names, *texts):
            text.encode()
    except UnicodeEncodeError:
        raise location.invalid(
            field, "has half a surrogate pair, which Neo4j cannot hold"
        ) from None
    if any(not name.strip() or "\0" in name for name in names):
        raise location.invalid(
            field, "has a name that is blank or holds a NUL, which Neo4j cannot take"
        )


def stored_node(node: BlockNode, header: Json | None) -> Json:
    """Convert a node to the properties that Neo4j holds: its own, and our bookkeeping."""
    require_storable("labels or ref", node.location, node.labels, (*node.ref, node.stable_id))
    own = stored_properties(node.properties, node.location)
    for name in own.keys() & _BOOKKEEPING:
        if (name, own[name]) != ("stableId", node.stable_id):
            raise node.location.invalid(
                f"properties.{name}", "is a name that a node in Neo4j needs for itself"
            )
    vector = node.embedding and list(struct.unpack(f"<{node.dims}f", node.embedding))
    ours = (
        node.stable_id,
        *node.ref,
        vector,
        node.embedding_ref,
        node.embedding_model,
        header and json.dumps(header),
        INDEXED_LABEL not in node.labels,
    )
    return own | {name: value for name, value in zip(_BOOKKEEPING, ours, strict=True) if value}


def as_properties(stored: Json) -> Properties:
    """Convert stored properties back to lists. What JSON cannot hold comes out as text."""
    lists = {name: value if isinstance(value, list) else [value] for name, value in stored.items()}
    return {name: [_plain(value) for value in values] for name, values in lists.items()}


def as_node(ref: Ref, labels: list[str], stored: Json, id_property: str) -> BlockNode:
    """Convert a stored node back to a block's, without what the replay added."""
    own = {
        k: v for k, v in stored.items() if k not in _BOOKKEEPING or k == id_property == "stableId"
    }
    vector = stored.get("embedding") or []
    if not isinstance(vector, list) or not all(type(value) in (int, float) for value in vector):
        own["embedding"], vector = vector, []
    return BlockNode(
        ref,
        frozenset(labels) - ({INDEXED_LABEL} if stored.get("_unlabelled") else set()),
        ref.id,
        as_properties(own),
        struct.pack(f"<{len(vector)}f", *vector) if vector else None,
        stored.get("embeddingRef"),
        stored.get("embeddingModelVersion"),
    )


def _plain(value: Any) -> Any:
    is_json = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else str(value)
