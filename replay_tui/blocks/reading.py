"""Parsing and validating a block. An error names its file, line and field."""

import base64
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from replay_tui.blocks.model import (
    EMBEDDING_FORMAT,
    Block,
    BlockEdge,
    BlockNode,
    Location,
    Properties,
    Ref,
)
from replay_tui.core.base.jsontext import Json

_EDGE_TYPE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def parse_block(lines: Iterator[str], file: str) -> Block:
    """Read a block's header. Its nodes and edges are read, and checked, when asked for."""
    objects = _objects(lines, file)
    for location, fields in objects:
        if fields.get("kind") != "header":
            raise location.invalid("kind", "must be header on the first line")
        header = _header(fields, location)
        return Block(header, (_item(each, header, place) for place, each in objects))
    raise Location(file, 1).invalid("the header", "is missing, as the file is empty")


def _item(fields: Json, header: Json, location: Location) -> BlockNode | BlockEdge:
    match kind := fields.get("kind"):
        case "node":
            return _node(fields, header, location)
        case "edge":
            return _edge(fields, location)
    raise location.invalid("kind", f"is {kind!r}, not node or edge")


def _objects(lines: Iterator[str], file: str) -> Iterator[tuple[Location, Json]]:
    """Give each JSON object with its place. Most are on one line, but one may span several."""
    line = 1
    for text in lines:
        position = 0
        while start := _NOT_BLANK.search(text, position):
            line += text.count("\n", position, start.start())
            location, position = Location(file, line), start.start()
            try:
                fields, end = _DECODER.raw_decode(text, position)
            except json.JSONDecodeError as error:
                # An object that has more lines fails at the very end of the text. Doubling
                # the text avoids parsing a long object once for each of its lines.
                if error.pos == len(text) and (more := _take(lines, len(text) - position)):
                    text, position = text[position:] + more, 0
                    continue
                raise location.invalid("the line", f"is not valid JSON ({error.msg})") from None
            except (ValueError, RecursionError) as error:
                raise location.invalid("the line", f"is not valid JSON ({error})") from None
            if not isinstance(fields, dict):
                raise location.invalid("the line", "is not a JSON object")
            yield location, fields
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


def _header(fields: Json, location: Location) -> Json:
    if fields.get("serializerVersion") != "1":
        raise location.invalid(
            "serializerVersion",
            f'is {fields.get("serializerVersion")!r}, and this release reads "1"',
        )
    _text(fields, "blockType", location)
    dims = fields.get("embeddingDims")
    if dims is not None and (type(dims) is not int or dims < 1):
        raise location.invalid("embeddingDims", "must be a positive whole number")
    for name, known in EMBEDDING_FORMAT.items():
        if fields.get(name, known) != known:
            raise location.invalid(name, f"must be {known}")
    return fields


def _node(fields: Json, header: Json, location: Location) -> BlockNode:
    labels = fields.get("labels")
    if not isinstance(labels, list) or not all(isinstance(each, str) and each for each in labels):
        raise location.invalid("labels", "must be a list of names")
    if "embedding" in fields and "embeddingRef" in fields:
        raise location.invalid("embedding", "cannot stand beside embeddingRef")
    reference, model = (
        _text(fields, name, location) if fields.get(name) is not None else None
        for name in ("embeddingRef", "embeddingModelVersion")
    )
    return BlockNode(
        _ref(fields, "ref", location),
        frozenset(labels),
        _text(fields, "stableId", location),
        _properties(fields, location),
        None if fields.get("embedding") is None else _vector(fields["embedding"], header, location),
        reference,
        model,
        location,
    )


def _vector(text: Any, header: Json, location: Location) -> bytes:
    try:
        data = base64.b64decode(text, validate=True)
    except (TypeError, ValueError):
        raise location.invalid("embedding", "must be one base64 string") from None
    if not data or len(data) % 4:
        raise location.invalid("embedding", f"has {len(data)} bytes, not a row of float32 values")
    if (dims := header.get("embeddingDims")) not in (None, len(data) // 4):
        raise location.invalid(
            "embedding", f"has {len(data) // 4} values, and embeddingDims is {dims}"
        )
    return data


def _edge(fields: Json, location: Location) -> BlockEdge:
    if not _EDGE_TYPE.fullmatch(_text(fields, "type", location)):
        raise location.invalid("type", f"must match ^{_EDGE_TYPE.pattern}$")
    ends = _ref(fields, "fromRef", location), _ref(fields, "toRef", location)
    return BlockEdge(fields["type"], *ends, _properties(fields, location), location)


def _text(fields: Json, name: str, location: Location) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value:
        raise location.invalid(name, "must be text, and not empty")
    return value


def _ref(fields: Json, name: str, location: Location) -> Ref:
    match fields.get(name):
        case {"source": str(source), "id": str(node_id)} if node_id:
            return Ref(source, node_id)
    raise location.invalid(name, "must have a source and an id")


def _properties(fields: Json, location: Location) -> Properties:
    properties = fields.get("properties", {})
    if not isinstance(properties, dict):
        raise location.invalid("properties", "must be an object")
    for name, value in properties.items():
        if not isinstance(value, list):
            raise location.invalid(f"properties.{name}", "must be an array")
    return properties
