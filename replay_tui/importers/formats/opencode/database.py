"""OpenCode's database. Only the tables of sessions are read: others hold credentials."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.interface import Database, Extent, StoredSession, folder_from
from replay_tui.importers.reading.databases import (
    column_json,
    column_text,
    open_database,
    tables_of,
)
from replay_tui.importers.reading.fields import integer_at, text_at

_ROWS = {
    table: f"SELECT {column} AS data, time_updated FROM {table} WHERE {session} = :id"
    for table, column, session in (
        ("session", "title", "id"),
        ("message", "data", "session_id"),
        ("part", "data", "session_id"),
        ("session_message", "data", "session_id"),
    )
}
"""For each table that a database may have, the query for one session's rows."""
# A reply that is written to both tables has another id in each, and a slightly different time.
_COPY_DELAY_MS = 60_000


def folders() -> list[Path]:
    """List the data folder, which is the same on every system, and that of a moved database."""
    return list(dict.fromkeys([_data_folder(), _chosen_database().parent]))


def databases_in(folder: Path) -> list[Path]:
    chosen = [_chosen_database()] if _chosen_database().parent == folder else []
    # Development builds have a database for each channel.
    return sorted(filter(Path.is_file, {*chosen, *folder.glob("opencode*.db")}))


def session_files(folder: Path, session: str) -> Iterator[Path]:
    for path in databases_in(folder):
        with suppress(OSError), open_database(path) as connection:
            if connection.execute("SELECT 1 FROM session WHERE id = ?", [session]).fetchone():
                yield path


def _data_folder() -> Path:
    return folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"


def _chosen_database() -> Path:
    return _data_folder() / (os.environ.get("OPENCODE_DB") or "opencode.db")


def _sessions(connection: Connection, path: Path) -> Iterator[StoredSession]:
    for row in connection.execute("SELECT id, directory FROM session ORDER BY time_created, id"):
        yield StoredSession(column_text(row["id"]), column_text(row["directory"]))


def _extent(connection: Connection, session: str) -> Extent:
    tables = tables_of(connection)
    own = " UNION ALL ".join(query for table, query in _ROWS.items() if table in tables)
    totals = f"SELECT total(length(CAST(data AS BLOB))), count(*), max(time_updated) FROM ({own})"
    size, rows, updated = connection.execute(totals, {"id": session}).fetchone()
    return Extent(int(size), f"{rows} {updated}")


def _records(connection: Connection, session: StoredSession) -> Iterator[Json]:
    """Give a session as its export has it, but with each message as a record of its own."""
    about = "SELECT parent_id, title, time_updated FROM session WHERE id = ?"
    for row in connection.execute(about, [session.id]):
        info = {
            "id": session.id,
            "directory": session.folder,
            "parentID": column_text(row["parent_id"]),
            "title": column_text(row["title"]),
            "time": {"updated": str(row["time_updated"])},
        }
        yield {"info": info, "messages": []}
    messages = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for message_id, data in connection.execute(messages, [session.id]):
        rows = connection.execute(
            "SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id]
        )
        yield {"info": column_json(data), "parts": [column_json(part) for (part,) in rows]}
    if "session_message" in tables_of(connection) and _has_unread_replies(connection, session.id):
        yield {"unread_table": "session_message"}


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


DATABASE = Database(frozenset(("session", "message", "part")), _sessions, _extent, _records)
