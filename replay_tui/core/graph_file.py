"""The bytes of `replay.json`. Whatever we do not know in them is written back as found."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from replay_tui.core import limits
from replay_tui.core.errors import ReplayError
from replay_tui.core.files import UnreadableText, read_text, replace_file
from replay_tui.core.jsontext import Json, compact, encode

VERSION = "1.0.0"
_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    header: Json = field(default_factory=lambda: {"version": VERSION})
    nodes: list[Json] = field(default_factory=list)
    edges: list[Json] = field(default_factory=list)

    def copy(self) -> "Document":
        return Document(self.header, list(self.nodes), list(self.edges))


def read_document(path: Path) -> Document:
    """Checks only the structure that we rely on; `check` looks at the rest."""
    try:
        content = _parse(read_text(path))
        _check_version(path, content)
        nodes = _objects(content, "nodes", required=("id",))
        edges = _objects(content, "edges", required=("from", "to", "kind"))
    except FileNotFoundError:
        return Document()
    except UnreadableText as error:
        raise ReplayError(
            f"Cannot read {path}: {error}. It was left untouched: repair it, restore it from a "
            "backup, or move it away and import again."
        ) from error
    if len(nodes) > limits.NODES_IN_STORE:
        raise ReplayError(
            f"{path} is over the limit of {limits.NODES_IN_STORE:,} nodes in a store."
        )
    header = {key: value for key, value in content.items() if key not in ("nodes", "edges")}
    return Document(header, nodes, edges)


def write_document(path: Path, document: Document) -> None:
    replace_file(path, map(encode, _pieces(document)))


def _pieces(document: Document) -> Iterator[str]:
    """One node or edge a line, so that a shared graph has small diffs."""
    yield "{"
    for key, value in document.header.items():
        yield f"{compact(key)}:{compact(value)},\n"
    for name, items, end in (("nodes", document.nodes, ",\n"), ("edges", document.edges, "}\n")):
        yield f'"{name}":['
        for index, item in enumerate(items):
            yield (",\n" if index else "\n") + compact(item)
        yield "\n]" + end


def _parse(text: str) -> Json:
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise UnreadableText("it is empty") from error
        if _CONFLICT_MARKER.search(text):
            raise UnreadableText("it holds git conflict markers") from error
        raise UnreadableText(f"it is not JSON at line {error.lineno} ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableText(f"its JSON cannot be parsed ({error})") from error
    if not isinstance(content, dict):
        raise UnreadableText("it is not a JSON object")
    return content


def _check_version(path: Path, content: Json) -> None:
    version = str(content.get("version", VERSION))
    major = re.match(r"[0-9]{1,9}", version)
    if major is None:
        raise UnreadableText(f"its version, {version!r}, is not a number")
    if int(major[0]) > 1:
        raise ReplayError(
            f"{path} has version {version}, and this release reads version 1. Upgrade replay-tui."
        )


def _objects(content: Json, name: str, required: tuple[str, ...]) -> list[Any]:
    items = content.get(name)
    if not isinstance(items, list):
        raise UnreadableText(f"it has no list of {name}")
    for index, item in enumerate(items):
        for key in required:
            if not isinstance(item, dict) or not isinstance(item.get(key), str):
                raise UnreadableText(f"{name}[{index}] has no {key!r}")
    return items
