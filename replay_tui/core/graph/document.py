"""The whole of `replay.json`, parsed. Whatever we do not know in it is written back as found."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.decoding import UnreadableText, decode_text
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json

_VERSION = "1.0.0"
_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    header: Json = field(default_factory=lambda: {"version": _VERSION})
    nodes: list[Json] = field(default_factory=list)
    edges: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, content: Json) -> "Document":
        header = {key: value for key, value in content.items() if key not in ("nodes", "edges")}
        return cls(header, content["nodes"], content["edges"])


def parse_document(path: Path, data: bytes) -> Document:
    """Parse the graph's file. Only the structure that we rely on is checked; `check` does more."""
    try:
        text = decode_text(data)
        _check_size(path, text)
        content = _parse(text)
        _check_version(path, content)
        _check_list(content, "nodes", required=("id",))
        _check_list(content, "edges", required=("from", "to", "kind"))
    except UnreadableText as error:
        raise ReplayError(
            f"Cannot read {path}: {error}. It was left untouched: repair it, or restore it from a "
            "backup. Do not delete it, since agents delete their transcripts."
        ) from error
    return Document.of(content)


def _check_size(path: Path, text: str) -> None:
    """Refuse a file with too many nodes. None is kept, since they might not fit in memory."""

    def node_count(fields: Json) -> int:
        return len(fields["nodes"]) if isinstance(fields.get("nodes"), list) else 0

    if text.count('"id"') > limits.NODES_IN_STORE:
        # The parse that follows says what is wrong with a file that is damaged.
        with suppress(ValueError, TypeError, RecursionError):
            if json.loads(text, object_hook=node_count) > limits.NODES_IN_STORE:
                raise ReplayError(
                    f"{path} is over the limit of {limits.NODES_IN_STORE:,} nodes in a store. "
                    "It was left untouched: move it away to start another."
                )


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
    version = str(content.get("version", _VERSION))
    major = re.match(r"[0-9]{1,9}", version)
    if major is None:
        raise UnreadableText(f"its version, {version!r}, is not a number")
    if int(major[0]) > 1:
        raise ReplayError(
            f"{path} has version {version}, and this release reads version 1. Upgrade replay-tui."
        )


def _check_list(content: Json, name: str, required: tuple[str, ...]) -> None:
    items = content.get(name)
    if not isinstance(items, list):
        raise UnreadableText(f"it has no list of {name}")
    for index, item in enumerate(items):
        for key in required:
            if not isinstance(item, dict) or not isinstance(item.get(key), str):
                raise UnreadableText(f"{name}[{index}] has no {key!r}")
