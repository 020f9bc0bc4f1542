"""OpenCode's database. Only the tables of sessions are read: others hold credentials."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.interface import Database, Extent, StoredSession, folder_from
from replay_tui.importers.reading.databases import column_json, column_text, open_database

_EXTENT = """
    SELECT total(length(CAST(data AS BLOB))), count(*), max(time_updated) FROM (
        SELECT data, time_updated FROM message WHERE session_id = :id
        UNION ALL SELECT data, time_updated FROM part WHERE session_id = :id
        UNION ALL SELECT title, time_updated FROM session WHERE id = :id
    )
"""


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
    size, rows, updated = connection.execute(_EXTENT, {"id": session}).fetchone()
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


DATABASE = Database(frozenset(("session", "message", "part")), _sessions, _extent, _records)
