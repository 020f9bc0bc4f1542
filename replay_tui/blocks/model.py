"""A block, its nodes and its edges. Every property's value is a list."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json

Properties = dict[str, list[Any]]
INDEXED_LABEL = "ForgedNode"
"""The format's label for the nodes that Neo4j indexes by id. Every replayed node gets it."""
EMBEDDING_FORMAT = {
    "embeddingEncoding": "base64",
    "embeddingDtype": "float32",
    "embeddingByteOrder": "little-endian",
}
"""The header's fields that say how a vector is written. This is the only form that is read."""


class Location(NamedTuple):
    """The file and line from which something was read, for an error to name."""

    file: str = ""
    line: int = 0

    def invalid(self, field: str, cause: str) -> InputError:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return InputError(f"{where}: {field} {cause}. Nothing was written.", "block.invalid")


class Ref(NamedTuple):
    """A reference to a node. It is found by `id` alone: `source` only says where it came from."""

    source: str
    id: str


@dataclass(frozen=True, slots=True)
class BlockNode:
    ref: Ref
    labels: frozenset[str]
    stable_id: str
    properties: Properties
    embedding: bytes | None = None
    """Little-endian float32."""
    embedding_ref: str | None = None
    embedding_model: str | None = None
    location: Location = field(default=Location(), compare=False)

    @property
    def dims(self) -> int:
        """Count the values in its embedding. Without one, it is 0."""
        return len(self.embedding or b"") // 4


@dataclass(frozen=True, slots=True)
class BlockEdge:
    type: str
    source: Ref
    target: Ref
    properties: Properties
    location: Location = field(default=Location(), compare=False)

    @property
    def key(self) -> tuple[str, str, str]:
        return self.source.id, self.type, self.target.id


@dataclass(frozen=True)
class Block:
    header: Json
    items: Iterable[BlockNode | BlockEdge]
    """A stream, which can be read only once."""


def sort_key(text: str) -> bytes:
    """Give a key that sorts by UTF-16 code unit, as the format's JavaScript writer does."""
    return text.encode("utf-16-be", "surrogatepass")


def text_of_key(key: bytes) -> str:
    return key.decode("utf-16-be", "surrogatepass")


def standard_header(source: str, id_property: str) -> Json:
    """Make a block's header. Older readers want `embeddingDims` even with no vector."""
    return {
        "blockType": "standard",
        "standardKey": source,
        "version": "1",
        "stableUriPropertyName": id_property,
        "resolutionKey": "stableUri",
        **EMBEDDING_FORMAT,
        "embeddingDims": 1,
    }
