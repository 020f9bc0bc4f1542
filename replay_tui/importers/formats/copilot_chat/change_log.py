"""Replaying the log of changes as which VS Code has kept a chat since version 1.109."""

from collections.abc import Iterator
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.source import Source

_WHOLE, _SET, _APPEND, _DELETE = range(4)


def whole_chat_in(record: Json) -> Json | None:
    """Give the chat that a record holds whole: the first entry of a log, or a plain document."""
    chat = record.get("v") if record.get("kind") == _WHOLE else record
    return chat if isinstance(chat, dict) and isinstance(chat.get("requests"), list) else None


def chats_in(source: Source) -> Iterator[Json]:
    """Give each chat as it is after all of its changes."""
    chat: Json = {}
    for record in source.records():
        if whole := whole_chat_in(record):
            yield from [chat] if chat else []
            chat = whole
            continue
        try:
            _apply(record, chat)
        except (LookupError, TypeError, ValueError, AttributeError):
            source.warn("A record was skipped: it is not a change that fits the chat.")
    yield from [chat] if chat else []


def _apply(change: Json, chat: Json) -> None:
    *path, last = change["k"]
    holder: Any = chat
    for key in path:
        holder = holder[key]
    if change["kind"] == _SET:
        holder[last] = change.get("v")
    elif change["kind"] == _APPEND:
        items = (holder.get(last) if isinstance(holder, dict) else holder[last]) or []
        holder[last] = items[: change.get("i")] + (change.get("v") or [])
    elif change["kind"] == _DELETE:
        holder[last] = None
    else:
        raise ValueError(change["kind"])
