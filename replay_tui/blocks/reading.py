"""From text to a block. A fault is named by its file, line and field."""

import base64
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from replay_tui.blocks.model import Block, BlockEdge, BlockNode, Origin, Properties, Ref
from replay_tui.core.base.jsontext import Json

_EDGE_TYPE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_VECTORS = {
    "embeddingEncoding": "base64",
    "embeddingDtype": "float32",
    "embeddingByteOrder": "little-endian",
}


def parse_block(lines: Iterator[str], file: str) -> Block:
    """Read a block's header. Its nodes and edges are read, and checked, when asked for."""
    objects = _objects(lines, file)
    for origin, fields in objects:
        if fields.get("kind") != "header":
            raise origin.invalid("kind", "must be header on the first line")
        header = _header(fields, origin)
        return Block(header, (_item(each, header, place) for place, each in objects))
    raise Origin(file, 1).invalid("the header", "is missing, as the file is empty")


def _item(fields: Json, header: Json, origin: Origin) -> BlockNode | BlockEdge:
    match kind := fields.get("kind"):
        case "node":
            return _node(fields, header, origin)
        case "edge":
            return _edge(fields, origin)
    raise origin.invalid("kind", f"is {kind!r}, not node or edge")


def _objects(lines: Iterator[str], file: str) -> Iterator[tuple[Origin, Json]]:
    """Give each JSON object with its place. Most are on one line, but one may span several."""
    line = 1
    for text in lines:
        position = 0
        while start := _NOT_BLANK.search(text, position):
            line += text.count("\n", position, start.start())
            origin, position = Origin(file, line), start.start()
            try:
                fields, end = _DECODER.raw_decode(text, position)
            except json.JSONDecodeError as error:
                # No token spans two lines, so an unfinished object fails at the very end. Reading
                # as much again keeps a long one from being parsed once for each of its lines.
                if error.pos == len(text) and (more := _take(lines, len(text) - position)):
                    text, position = text[position:] + more, 0
                    continue
                raise origin.invalid("the line", f"is not valid JSON ({error.msg})") from None
            except (ValueError, RecursionError) as error:
                raise origin.invalid("the line", f"is not valid JSON ({error})") from None
            if not isinstance(fields, dict):
                raise origin.invalid("the line", "is not a JSON object")
            yield origin, fields
            line, position = line + text.count("\n", position, end), end
        line += text.count("\n", position)


def _take(lines: Iterator[str], size: int) -> str:
    """Join whole lines until they have `size` characters, or run out."""
    taken = []
    while size > 0 and (line := next(lines, "")):
        taken.append(line)
        size -= len(line)
    return "".join(taken)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
_NOT_BLANK = re.compile(r"[^\s\ufeff]")


def _header(fields: Json, origin: Origin) -> Json:
    if fields.get("serializerVersion") != "1":
        raise origin.invalid(
            "serializerVersion",
            f'is {fields.get("serializerVersion")!r}, and this release reads "1"',
        )
    _text(fields, "blockType", origin)
    dims = fields.get("embeddingDims")
    if dims is not None and (type(dims) is not int or dims < 1):
        raise origin.invalid("embeddingDims", "must be a positive whole number")
    for name, known in _VECTORS.items():
        if fields.get(name, known) != known:
            raise origin.invalid(name, f"must be {known}")
    return fields


def _node(fields: Json, header: Json, origin: Origin) -> BlockNode:
    labels = fields.get("labels")
    if not isinstance(labels, list) or not all(isinstance(each, str) and each for each in labels):
        raise origin.invalid("labels", "must be a list of names")
    if "embedding" in fields and "embeddingRef" in fields:
        raise origin.invalid("embedding", "cannot stand beside embeddingRef")
    reference, model = (
        _text(fields, name, origin) if fields.get(name) is not None else None
        for name in ("embeddingRef", "embeddingModelVersion")
    )
    return BlockNode(
        _ref(fields, "ref", origin),
        frozenset(labels),
        _text(fields, "stableId", origin),
        _properties(fields, origin),
        None if fields.get("embedding") is None else _vector(fields["embedding"], header, origin),
        reference,
        model,
        origin,
    )


def _vector(text: Any, header: Json, origin: Origin) -> bytes:
    try:
        data = base64.b64decode(text, validate=True)
    except (TypeError, ValueError):
        raise origin.invalid("embedding", "must be one base64 string") from None
    if not data or len(data) % 4:
        raise origin.invalid("embedding", f"has {len(data)} bytes, not a row of float32 values")
    if (dims := header.get("embeddingDims")) not in (None, len(data) // 4):
        raise origin.invalid(
            "embedding", f"has {len(data) // 4} values, and embeddingDims is {dims}"
        )
    return data


def _edge(fields: Json, origin: Origin) -> BlockEdge:
    if not _EDGE_TYPE.fullmatch(_text(fields, "type", origin)):
        raise origin.invalid("type", f"must match ^{_EDGE_TYPE.pattern}$")
    ends = _ref(fields, "fromRef", origin), _ref(fields, "toRef", origin)
    return BlockEdge(fields["type"], *ends, _properties(fields, origin), origin)


def _text(fields: Json, name: str, origin: Origin) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value:
        raise origin.invalid(name, "must be text, and not empty")
    return value


def _ref(fields: Json, name: str, origin: Origin) -> Ref:
    match fields.get(name):
        case {"source": str(source), "id": str(node_id)} if node_id:
            return Ref(source, node_id)
    raise origin.invalid(name, "must have a source and an id")


def _properties(fields: Json, origin: Origin) -> Properties:
    properties = fields.get("properties", {})
    if not isinstance(properties, dict):
        raise origin.invalid("properties", "must be an object")
    for name, value in properties.items():
        if not isinstance(value, list):
            raise origin.invalid(f"properties.{name}", "must be an array")
    return properties
