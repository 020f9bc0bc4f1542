"""Nodes and edges: read-only views of what `replay.json` holds."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import EPOCH, try_parse_time

Kind = Literal["prompt", "message", "read", "edit", "command", "search", "agent", "result", "other"]
Status = Literal["ok", "error", "unknown"]
STATUSES: tuple[Status, ...] = get_args(Status)

_RESULT_IDENTITY = ("kind", "resultOf", "readAs")


class Edge(NamedTuple):
    source: str
    target: str
    kind: str

    def to_json(self) -> Json:
        return {"from": self.source, "to": self.target, "kind": self.kind}


class _ReadOnly(Mapping[str, Any]):
    """A read-only mapping. A list or an object in it is given as a copy, so no node can change."""

    def __init__(self, fields: Json) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        value = self._fields[name]
        return deepcopy(value) if isinstance(value, dict | list) else value

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return repr(self._fields)


class Node:
    """A step or a fix.

    Other tools write `meta` too, so a field of the wrong type reads as absent.
    """

    __slots__ = ("_created_at", "_fields", "_meta")

    def __init__(self, fields: Json) -> None:
        meta = fields.get("meta")
        self._fields = fields
        self._meta: Json = meta if isinstance(meta, dict) else {}
        self._created_at: datetime | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Node {self.id} {self.label!r}>"

    def to_json(self) -> Json:
        return deepcopy(self._fields)

    @property
    def id(self) -> str:
        node_id: str = self._fields["id"]
        return node_id

    @property
    def short_id(self) -> str:
        return self.id.removeprefix("node_")[:8]

    @property
    def label(self) -> str:
        return _text(self._fields.get("label"))

    @property
    def type(self) -> str:
        return _text(self._fields.get("type"))

    @property
    def is_fix(self) -> bool:
        return self._fields.get("type") == "fix"

    @property
    def fix_of(self) -> str:
        return _text(self._fields.get("fixOf"))

    @property
    def created_at(self) -> datetime:
        if self._created_at is None:
            self._created_at = try_parse_time(_text(self._fields.get("createdAt"))) or EPOCH
        return self._created_at

    @property
    def meta(self) -> Mapping[str, Any]:
        return _ReadOnly(self._meta)

    def text(self, field: str) -> str:
        """Give a text field of `meta`, or the empty string."""
        value = self._meta.get(field)
        return value if isinstance(value, str) else ""

    def part(self, field: str, name: str) -> object:
        """Give `meta[field][name]` if it is a plain value, or None. It copies nothing."""
        holder = self._meta.get(field)
        value = holder.get(name) if isinstance(holder, dict) else None
        return None if isinstance(value, dict | list) else value

    def number(self, field: str) -> int | None:
        """Give a numeric field of `meta` as a whole number, or None."""
        value = self._meta.get(field)
        return int(value) if isinstance(value, int | float) and abs(value) < 1e18 else None

    @property
    def run(self) -> str:
        return self.text("run")

    @property
    def kind(self) -> str:
        # Not through `text`: a loop replay reads this and `command` of each step many times.
        kind = self._meta.get("kind")
        return kind if isinstance(kind, str) else ""

    @property
    def tool(self) -> str:
        return self.text("tool")

    @property
    def status(self) -> str:
        return self.text("status")

    @property
    def failed(self) -> bool:
        return self._meta.get("status") == "error"

    @property
    def error(self) -> str:
        return self.text("error")

    @property
    def command(self) -> str:
        command = self._meta.get("command")
        return command if isinstance(command, str) else ""

    @property
    def files(self) -> tuple[str, ...]:
        return _texts(self._meta.get("files"))

    @property
    def tags(self) -> tuple[str, ...]:
        return _texts(self._meta.get("tags"))

    @property
    def is_withdrawn(self) -> bool:
        """Tell whether a later import found that this is not a step. Only its id still finds it."""
        return self._meta.get("withdrawn") is True

    @property
    def is_action(self) -> bool:
        """Tell whether the step did something, rather than said something. Actions are numbered."""
        return not self.is_fix and self.kind not in ("prompt", "message", "result")


def fold_result(step: Node, result: Node) -> Node:
    """Merge a late result or a correction into its step, as if it had been imported so.

    A null removes a field, and `readAs` gives the step another kind.
    """
    meta = dict(step._meta)
    for name, value in result._meta.items():
        if value is None:
            meta.pop(name, None)
        elif name not in _RESULT_IDENTITY:
            meta[name] = value
    if kind := result.text("readAs"):
        meta["kind"] = kind
    return Node(step._fields | {"label": result.label, "meta": meta})


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        return ()
    return tuple([item for item in value if isinstance(item, str)])
