"""OpenCode's database. Only the tables of sessions are read: others hold credentials."""

from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.interface import Database, Extent, StoredSession
from replay_tui.importers.reading.databases import column_json, column_text, tables_of
from replay_tui.importers.reading.fields import integer_at, text_at

_ROWS = {
    table: f"SELECT {column} AS data, time_updated FROM {table} WHERE {session} = :id"
    for table, column, session in (
        ("session", "title", "id"),
        ("message", "data", "session_id"),
        ("part", "data", "session_id"),
        ("session_v2", "title", "id"),
        ("session_message", "data", "session_id"),
        ("session_part", "data", "session_id"),
    )
}
"""For each table that a database may have, the query for one session's rows."""
# A reply that is written to both tables has another id in each, and a slightly different time.
_COPY_DELAY_MS = 60_000


def _recognises(tables: set[str]) -> bool:
    return {"session", "message", "part"} <= tables or {"session_v2", "session_message"} <= tables


def _session_tables(connection: Connection) -> list[str]:
    """List the tables of sessions that a database has: version 1's, then version 2's."""
    return sorted({"session", "session_v2"} & tables_of(connection))


def tables_that_list(connection: Connection, session: str) -> list[str]:
    """List the tables of sessions that have this one. After an upgrade, both do."""
    return [
        table
        for table in _session_tables(connection)
        if connection.execute(f"SELECT 1 FROM {table} WHERE id = ?", [session]).fetchone()
    ]


def _sessions(connection: Connection, path: Path) -> list[StoredSession]:
    folder_of: dict[str, str] = {}
    for table in _session_tables(connection):
        for row in connection.execute(
            f"SELECT id, directory FROM {table} ORDER BY time_created, id"
        ):
            folder_of[column_text(row["id"])] = column_text(row["directory"])
    return [StoredSession(*each) for each in folder_of.items()]


def _extent(connection: Connection, session: str) -> Extent:
    tables = tables_of(connection)
    own = " UNION ALL ".join(query for table, query in _ROWS.items() if table in tables)
    totals = f"SELECT total(length(CAST(data AS BLOB))), count(*), max(time_updated) FROM ({own})"
    size, rows, updated = connection.execute(totals, {"id": session}).fetchone()
    return Extent(int(size), f"{rows} {updated}")


def _records(connection: Connection, session: StoredSession) -> Iterator[Json]:
    """Give a session as its export has it, but with each message as a record of its own."""
    tables, homes = tables_of(connection), tables_that_list(connection, session.id)
    if homes:
        about = f"SELECT parent_id, title, time_updated FROM {homes[-1]} WHERE id = ?"
        row = connection.execute(about, [session.id]).fetchone()
        info = {
            "id": session.id,
            "directory": session.folder,
            "parentID": column_text(row["parent_id"]),
            "title": column_text(row["title"]),
            "time": {"updated": str(row["time_updated"])},
        }
        yield {"info": info, "messages": []}
    # The upgrade to version 2 copies the messages with their ids. Either version may then go on.
    given: set[str] = set()
    if "session" in homes:
        for message_id, message in _version_1_messages(connection, session.id):
            given.add(message_id)
            yield message
    if "session_v2" in homes:
        for message_id, message in _version_2_messages(connection, session.id):
            if message_id not in given:
                yield message
    elif "session_message" in tables and _has_unread_replies(connection, session.id):
        yield {"unread_table": "session_message"}


def _version_1_messages(connection: Connection, session: str) -> Iterator[tuple[str, Json]]:
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message_id, data in connection.execute(messages, [session]):
        rows = connection.execute(
            "SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id]
        )
        parts = [column_json(part) for (part,) in rows]
        yield message_id, {"info": column_json(data), "parts": parts}


def _version_2_messages(connection: Connection, session: str) -> Iterator[tuple[str, Json]]:
    has_parts = "session_part" in tables_of(connection)
    messages = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    parts = "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal"
    for message_id, kind, data in connection.execute(messages, [session]):
        message = column_json(data)
        if not isinstance(message, dict):
            yield message_id, {"info": message}
            continue
        # Where a reply has rows of parts, they take the place of its own content.
        if has_parts and (rows := connection.execute(parts, [message_id]).fetchall()):
            message["content"] = [column_json(part) for (part,) in rows]
        yield message_id, message | {"id": column_text(message_id), "type": column_text(kind)}


def _has_unread_replies(connection: Connection, session: str) -> bool:
    """Tell whether `session_message` has replies that came after the last one in `message`."""
    newer = (
        "SELECT max(time_created) AS at FROM session_message"
        " WHERE session_id = ? AND type = 'assistant'"
    )
    latest = integer_at(connection.execute(newer, [session]).fetchone()["at"])
    if latest is None:
        return False
    since = "SELECT data FROM message WHERE session_id = ? AND time_updated >= ?"
    rows = connection.execute(since, [session, latest - _COPY_DELAY_MS])
    return all(text_at(column_json(data), "role") != "assistant" for (data,) in rows)


DATABASE = Database(_recognises, _sessions, _extent, _records)
