"""Turning a history's nodes, edges and bodies into a block's, and back, with nothing lost."""

import json
import re
from typing import Any

from replay_tui.blocks.model import INDEXED_LABEL, BlockEdge, BlockNode, Location, Properties, Ref
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.store.evidence import body_from_json, body_to_json, reference_to

_NODE_FIELDS = ("label", "type", "createdAt", "fixOf")
_META_FIELDS = (
    *("run", "kind", "tool", "callId", "status", "error", "command", "summary", "input", "output"),
    *("durationMs", "tokens", "exitCode", "impactFrom", "resultOf"),
)
_META_LIST_FIELDS = ("files", "tags")
_HALF_SURROGATE = re.compile("[\ud800-\udfff]")
EVIDENCE_LABEL = "Evidence"


def _is_flat(value: Any) -> bool:
    """Tell whether a value survives as a plain property, in JavaScript and in Neo4j."""
    if isinstance(value, str):
        return not _HALF_SURROGATE.search(value)
    return type(value) is int and abs(value) < 2**53


def _pop_flat(fields: Json, names: tuple[str, ...]) -> Properties:
    return {name: [fields.pop(name)] for name in names if _is_flat(fields.get(name))}


def step_node(fields: Json, source: str, position: int) -> BlockNode:
    """Make a block's node of a step or a fix. What is not a flat property travels in `json`."""
    rest = dict(fields)
    node_id = rest.pop("id")
    properties: Properties = {
        "id": [node_id],
        "position": [position],
        **_pop_flat(rest, _NODE_FIELDS),
    }
    if isinstance(rest.get("meta"), dict):
        meta = rest["meta"] = dict(rest["meta"])
        properties |= _pop_flat(meta, _META_FIELDS)
        for name in _META_LIST_FIELDS:
            if isinstance(meta.get(name), list) and all(
                isinstance(v, str) and _is_flat(v) for v in meta[name]
            ):
                properties[name] = meta.pop(name)
    if rest != {"meta": {}}:
        properties["json"] = [json.dumps(rest, separators=(",", ":"))]
    labels = frozenset((INDEXED_LABEL, "Fix" if fields.get("type") == "fix" else "Step"))
    return BlockNode(Ref(source, node_id), labels, node_id, properties)


def fields_of_node(node: BlockNode) -> Json:
    """Turn a block's node back into a node of `replay.json`."""
    properties = node.properties
    if node.labels.isdisjoint(("Step", "Fix")):
        raise node.location.invalid(
            "labels",
            "has neither Step nor Fix. The store holds only histories: use --to or --dry-run",
        )
    rest = _json_property(properties, node.location) if "json" in properties else {"meta": {}}
    top, meta = (
        {name: properties[name][0] for name in names if properties.get(name)}
        for names in (_NODE_FIELDS, _META_FIELDS)
    )
    meta |= {name: properties[name] for name in _META_LIST_FIELDS if name in properties}
    if isinstance(rest.get("meta"), dict):
        rest["meta"] = meta | rest["meta"]
    # The id comes first, and nothing in `json` may override it.
    return {"id": node.stable_id} | top | rest | {"id": node.stable_id}


def position_of(node: BlockNode) -> float:
    """Give a node's place in the history that it came from. One without a place sorts last."""
    match node.properties.get("position"):
        case [int(position)]:
            return position
    return float("inf")


def step_edge(fields: Json, source: str, is_named: bool) -> BlockEdge:
    """Make a block's edge of one in `replay.json`. `is_named` if a person named its target."""
    rest = dict(fields)
    ends = Ref(source, rest.pop("from")), Ref(source, rest.pop("to"))
    is_plain = re.fullmatch(r"[a-z_][a-z0-9_]*", rest["kind"])
    edge_type = rest.pop("kind").upper() if is_plain else "KIND_" + content_hash(rest["kind"])[:12]
    properties: Properties = {"provenanceTier": ["user-asserted" if is_named else "structural"]}
    if rest:
        properties["json"] = [json.dumps(rest, separators=(",", ":"))]
    return BlockEdge(edge_type, *ends, properties)


def fields_of_edge(edge: BlockEdge) -> Json:
    """Turn a block's edge back into an edge of `replay.json`."""
    rest = _json_property(edge.properties, edge.location) if "json" in edge.properties else {}
    ends = {"from": edge.source.id, "to": edge.target.id}
    return ends | rest | ends | {"kind": str(rest.get("kind", edge.type.lower()))}


def _json_property(properties: Properties, location: Location) -> Json:
    try:
        return {**json.loads(*properties["json"])}
    except (TypeError, ValueError, RecursionError):
        raise location.invalid("properties.json", "must be one JSON object, as text") from None


def evidence_node(body: bytes, source: str) -> BlockNode:
    reference = reference_to(body)
    content = {name: [text] for name, text in body_to_json(body).items()}
    labels = frozenset((INDEXED_LABEL, EVIDENCE_LABEL))
    return BlockNode(Ref(source, reference), labels, reference, {"id": [reference], **content})


def body_of(node: BlockNode) -> bytes:
    """Give the body that an evidence node holds, after checking it against its hash."""
    try:
        body = body_from_json(
            {name: values[0] for name, values in node.properties.items() if values}
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        raise node.location.invalid("properties", "must hold the body as text or base64") from None
    if reference_to(body) != node.stable_id:
        raise node.location.invalid("stableId", "is not the hash of the evidence")
    return body
