"""The database of Cursor's editor. Only its rows of chats are read: others hold credentials."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.editors import workspaces_in
from replay_tui.importers.formats.interface import Database, Extent, StoredSession
from replay_tui.importers.reading.databases import column_json, column_text, open_database
from replay_tui.importers.reading.fields import dig, embedded_json, objects_at, text_at, texts_at

# A range finds the keys that start with a prefix through the index, which LIKE does not.
_STARTS_WITH = "key > :prefix || ':' AND key < :prefix || ';'"
_CHATS = f"""
    SELECT substr(key, length(:prefix) + 2),
        json_extract(chat, '$.workspaceIdentifier.uri.fsPath'),
        json_extract(chat, '$.subagentInfo.parentComposerId')
    FROM (SELECT key, CAST(value AS TEXT) AS chat FROM cursorDiskKV WHERE {_STARTS_WITH})
    WHERE CASE WHEN json_valid(chat) THEN
        json_array_length(chat, '$.fullConversationHeadersOnly')
        OR json_array_length(chat, '$.conversation')
    END
    ORDER BY json_extract(chat, '$.createdAt')
"""
_CHATS_OF_A_WINDOW = """
    SELECT value FROM ItemTable
    WHERE key = 'composer.composerData' OR key LIKE 'workbench.panel.composerChatViewPane.%'
"""
# Cursor replaces a row to change it, which gives the row a higher rowid.
_EXTENT = f"""
    SELECT total(length(CAST(value AS BLOB))), max(rowid) FROM cursorDiskKV
    WHERE {_STARTS_WITH} OR key = :chat
"""
_FIELDS_OF_A_CHAT = ("name", "lastUpdatedAt", "modelConfig", "originalFileStates", "subagentInfo")


def _sessions(connection: Connection, path: Path) -> Iterator[StoredSession]:
    folders = dict(_listed_by_windows(path.absolute().parent.parent / "workspaceStorage"))
    for chat, stated, parent in connection.execute(_CHATS, {"prefix": "composerData"}).fetchall():
        folder = column_text(stated) or folders.get(chat) or folders.get(parent)
        folders[chat] = folder or _folder_shown_to_the_model(connection, chat)
        yield StoredSession(chat, folders[chat])


def _listed_by_windows(storage: Path) -> Iterator[tuple[str, str]]:
    """Give each chat that a window's own database lists, with that window's folder."""
    for workspace, folder in workspaces_in(storage):
        with suppress(OSError), open_database(workspace / "state.vscdb") as connection:
            for (value,) in connection.execute(_CHATS_OF_A_WINDOW):
                yield from ((chat, folder) for chat in _chats_in(column_json(value)))


def _chats_in(listing: Any) -> Iterator[str]:
    yield from (text_at(chat, "composerId") for chat in objects_at(listing, "allComposers"))
    yield from texts_at(listing, "selectedComposerIds")
    # A pane names its views `workbench.panel.aichat.view.ID`.
    yield from (view.rpartition(".")[2] for view in listing) if isinstance(listing, dict) else ()


def _folder_shown_to_the_model(connection: Connection, chat: str) -> str:
    query = f"SELECT value FROM cursorDiskKV WHERE {_STARTS_WITH} LIMIT 1"
    for (value,) in connection.execute(query, {"prefix": f"messageRequestContext:{chat}"}):
        for layout in texts_at(column_json(value), "projectLayouts"):
            return text_at(embedded_json(layout), "listDirV2Result", "directoryTreeRoot", "absPath")
    return ""


def _extent(connection: Connection, chat: str) -> Extent:
    keys = {"prefix": f"bubbleId:{chat}", "chat": f"composerData:{chat}"}
    size, last_row = connection.execute(_EXTENT, keys).fetchone()
    return Extent(int(size), str(last_row))


def _records(connection: Connection, session: StoredSession) -> Iterator[Json]:
    """Give a chat's header, and then its messages, which Cursor calls bubbles."""
    chat = column_json(_value(connection, f"composerData:{session.id}"))
    about = {name: dig(chat, name) for name in _FIELDS_OF_A_CHAT}
    yield {"composerId": session.id, "folder": session.folder} | about
    yield from objects_at(chat, "conversation")
    for header in objects_at(chat, "fullConversationHeadersOnly"):
        bubble_id = text_at(header, "bubbleId")
        bubble = column_json(_value(connection, f"bubbleId:{session.id}:{bubble_id}"))
        yield _with_files(connection, bubble) if isinstance(bubble, dict) else {"lost": bubble_id}


def _with_files(connection: Connection, bubble: Json) -> Json:
    """Add the file before and after an edit, which newer versions keep in rows of their own."""
    result = embedded_json(dig(bubble, "toolFormerData", "result"))
    for side in ("before", "after"):
        key = text_at(result, f"{side}ContentId")
        if key.startswith("composer.content.") and (file := _value(connection, key)) is not None:
            bubble[f"{side}Content"] = column_text(file)
    return bubble


def _value(connection: Connection, key: str) -> object:
    row = connection.execute("SELECT value FROM cursorDiskKV WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


DATABASE = Database(lambda tables: "cursorDiskKV" in tables, _sessions, _extent, _records)
