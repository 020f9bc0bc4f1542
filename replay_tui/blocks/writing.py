"""From a block to its bytes."""

import base64
import hashlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from replay_tui.blocks.model import Block, BlockEdge, BlockNode, Properties, sort_key
from replay_tui.core.base.files import write_output
from replay_tui.core.base.jsontext import Json, compact, encode

_HEADER_START = (
    "kind",
    "blockType",
    "serializerVersion",
    "standardKey",
    "version",
    "pairA",
    "pairB",
)
_HEADER_END = (
    *("stableUriPropertyName", "resolutionKey", "goldenVersionAuthoredAgainst"),
    *("embeddingModelVersion", "embeddingEncoding", "embeddingDtype", "embeddingByteOrder"),
    "embeddingDims",
)


def write_block(block: Block, path: Path) -> str:
    """Write a block line by line, and give the SHA-256 of its bytes."""
    sha256 = hashlib.sha256()

    def chunks() -> Iterator[bytes]:
        for fields in _lines(block):
            line = encode(_json(fields) + "\n")
            sha256.update(line)
            yield line

    write_output(path, chunks())
    return sha256.hexdigest()


def _lines(block: Block) -> Iterator[Json]:
    header = block.header | {"kind": "header", "serializerVersion": "1"}
    others = [name for name in header if name not in (*_HEADER_START, *_HEADER_END)]
    yield {name: header[name] for name in (*_HEADER_START, *others, *_HEADER_END) if name in header}
    for item in block.items:
        yield _node_line(item) if isinstance(item, BlockNode) else _edge_line(item)


def _node_line(node: BlockNode) -> Json:
    fields = {
        "kind": "node",
        "ref": node.ref._asdict(),
        "labels": sorted(node.labels, key=sort_key),
        "stableId": node.stable_id,
        "properties": _sorted(node.properties),
        "embedding": None if node.embedding is None else base64.b64encode(node.embedding).decode(),
        "embeddingRef": node.embedding_ref,
        "embeddingModelVersion": node.embedding_model,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _edge_line(edge: BlockEdge) -> Json:
    ends = {"fromRef": edge.source._asdict(), "toRef": edge.target._asdict()}
    return {"kind": "edge", "type": edge.type, **ends, "properties": _sorted(edge.properties)}


def _sorted(properties: Properties) -> Properties:
    return {name: properties[name] for name in sorted(properties, key=sort_key)}


def _json(value: Any) -> str:
    """Serialise as `JSON.stringify` does. The `json` module cannot be told how to write floats."""
    if isinstance(value, dict):
        return (
            "{" + ",".join(f"{compact(name)}:{_json(item)}" for name, item in value.items()) + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    return _number(value) if isinstance(value, float) else compact(value)


def _number(value: float) -> str:
    """Format a number as JavaScript does: no `.0`, and an exponent only outside 1e-6 to 1e21."""
    if value == 0:
        return "0"
    digits = Decimal(repr(value)).normalize()
    return format(digits, "f" if 1e-6 <= abs(value) < 1e21 else "e")
