"""The sessions that an agent keeps in an SQLite database, each as a transcript of its own."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.text import count_of
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.formats import format_named
from replay_tui.importers.formats.interface import Database, Format, ProjectSearch, StoredSession
from replay_tui.importers.reading.databases import database_state, open_database, tables_of
from replay_tui.importers.reading.source import Source, SourceWarning


class AgentDatabase:
    """One database. It is opened only when it has changed, or a session has to be read."""

    def __init__(self, path: Path, cache: ScanCache, search: ProjectSearch) -> None:
        self._path, self._search = path, search
        self._facts = cache.database_facts(path)

    def scan(self, formats: tuple[Format, ...]) -> list[Transcript] | None:
        """List the sessions to import, or give None if it is of none of these formats."""
        question = [known.name for known in formats], list(map(str, self._search.folders))
        state = content_hash(database_state(self._path), question)
        if self._facts.get("state") != state:
            with open_database(self._path) as connection:
                self._facts["format"] = self._list(connection, formats)
            self._facts["state"] = state
        database = format_named(self._facts["format"]).database if self._facts["format"] else None
        if database is None:
            return None
        return [self._transcript(database, *each) for each in self._facts["sessions"].items()]

    def _transcript(self, database: Database, session_id: str, about: Json) -> Transcript:
        session, name = StoredSession(session_id, about["folder"]), f"{self._path}:{session_id}"
        return Transcript(
            name=name,
            open=partial(self._exported, database, session, name),
            size=about["size"],
            facts=about["facts"],
            family=name,
            circumstances=content_hash(about["folder"], about["size"], about["last_change"]),
        )

    def warnings(self) -> list[SourceWarning]:
        """Explain why a database that has sessions gives none."""
        if self._facts["sessions"] or not self._facts["others"]:
            return []
        sessions = count_of(self._facts["others"], "session")
        message = f"It has {sessions}, and none is known to be of this project. None was read."
        return [SourceWarning(str(self._path), 0, message)]

    def _list(self, connection: Connection, formats: tuple[Format, ...]) -> str:
        """Note the sessions to import, and give the name of the format, if it is one of these."""
        tables = tables_of(connection)
        for known in formats:
            if known.database and known.database.recognises(tables):
                self._note_sessions(connection, known, known.database)
                return known.name
        return ""

    def _note_sessions(self, connection: Connection, known: Format, database: Database) -> None:
        sessions = list(database.sessions(connection, self._path))
        wanted = [each for each in sessions if self._search.holds(each.folder)]
        if not wanted and not self._is_the_agents_own(known) and _are_of_one_project(sessions):
            # It was brought from elsewhere, like any other transcript that is imported by name.
            wanted = sessions
        earlier = self._facts.get("sessions", {})
        self._facts["others"] = len(sessions) - len(wanted)
        self._facts["sessions"] = {
            each.id: {"folder": each.folder, "facts": earlier.get(each.id, {}).get("facts", {})}
            | database.extent(connection, each.id)._asdict()
            for each in wanted
        }

    def _is_the_agents_own(self, known: Format) -> bool:
        own = (path for folder in known.folders() for path in known.find(folder, self._search))
        return self._path.resolve() in map(Path.resolve, own)

    @contextmanager
    def _exported(self, database: Database, session: StoredSession, name: str) -> Iterator[Source]:
        """Write a session as JSON Lines, into a folder that only this user can open."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "session.jsonl")
            with open_database(self._path) as connection, path.open("w", encoding="ascii") as file:
                for record in database.records(connection, session):
                    print(json.dumps(record), file=file)
            yield Source([path], name)


def _are_of_one_project(sessions: list[StoredSession]) -> bool:
    """Tell whether all were started in one folder. Two with no known folder may not have been."""
    return len({each.folder or each.id for each in sessions}) == 1
