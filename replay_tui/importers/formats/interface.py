"""What a format gives the importer, and what it is given to find its transcripts with."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple, Protocol

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record
from replay_tui.importers.reading.source import Source

# Claude Code cuts a folder's name at 200 characters, and counts an emoji as two.
_SHORTEST_CUT = 100


class Peek(Protocol):
    def __call__(self, path: Path, *fields: str) -> str:
        """Give the first text that a file's records have in a field such as `payload.cwd`.

        It is empty if there is none. The answer is cached until the file changes.
        """


@dataclass(frozen=True)
class ProjectSearch:
    """The project whose transcripts are looked for."""

    root: Path
    folders: Sequence[Path]
    """The project's folder in each of its worktrees."""
    peek: Peek
    cached: Callable[[Path, str, Callable[[], str]], str]
    """Gives what a function reads from a file, and keeps it under a key until the file changes."""

    def holds(self, recorded_folder: str) -> bool:
        """Tell whether a folder that an agent recorded is the project's, or is inside it."""
        folder = _composed(recorded_folder)
        return any(folder.is_relative_to(_composed(str(own))) for own in self.folders)

    def started_here(self, paths: Iterable[Path], *fields: str) -> list[Path]:
        """Keep the transcripts that name a folder of the project in one of these fields."""
        return [path for path in sorted(paths) if self.holds(self.peek(path, *fields))]

    def likely_folders(self, parent: Path) -> list[Path]:
        """List the folders in `parent` that may be named after the project, or a folder in it.

        Agents put dashes for a path's other signs, so `shop-2` and `shop/2` get the same name.
        Only a transcript can tell them apart.
        """
        names = tuple(
            _letters(unicodedata.normalize(form, str(folder))[:_SHORTEST_CUT])
            for folder in self.folders
            for form in ("NFC", "NFD")
        )
        return [path for path in sorted(parent.glob("*")) if _letters(path.name).startswith(names)]


class StoredSession(NamedTuple):
    """One session in an agent's database. `folder` is empty where it is not known."""

    id: str
    folder: str


class Extent(NamedTuple):
    """How many bytes a session takes in a database, and a mark of its last change."""

    size: int
    last_change: str


@dataclass(frozen=True)
class Database:
    """How to take single sessions out of an agent's SQLite database, which holds much else."""

    recognises: Callable[[set[str]], bool]
    """Tells whether a database with these tables is the agent's."""
    sessions: Callable[[Connection, Path], Iterable[StoredSession]]
    """Lists every project's sessions, each before its sub-agents', but gives none of their text."""
    extent: Callable[[Connection, str], Extent]
    records: Callable[[Connection, StoredSession], Iterable[Json]]
    """Gives a session as records, which the format's `read` takes like those of a file."""


@dataclass(frozen=True)
class Format:
    """How to read one kind of transcript. Only the first three fields are needed."""

    name: str
    recognises: Callable[[Json], bool]
    """Tells whether a record, one of a source's first, can only be of this format."""
    read: Callable[[Source], Iterator[Record]]
    folders: Callable[[], Iterable[Path]] = lambda: ()
    """Lists the folders in which the agent keeps its transcripts on this machine."""
    find: Callable[[Path, ProjectSearch], Iterable[Path]] = lambda folder, search: ()
    """Lists the project's transcripts in one of those folders, which may not exist."""
    companions: Callable[[Path, Peek], Iterable[Path]] = lambda path, peek: ()
    """Lists the transcripts to import along with one that was named, such as its sub-agents'."""
    side_inputs: Callable[[Path, Peek], object] = lambda path, peek: None
    """Gives a JSON value that changes with what `read` takes from files beside a transcript.

    When it changes, the transcript is read again. Copies for which it differs are both read."""
    passes_over: Callable[[Path], bool] = lambda relative_path: False
    """Tells whether a file in an imported folder only looks like a transcript of its own."""
    join_files: Callable[[list[list[Path]]], list[list[Path]]] = lambda groups: groups
    """Joins the groups of files that make one transcript. Each file starts as a group."""
    origin: Callable[[Path, Peek], str] = lambda path, peek: ""
    """Gives a text that is the same for a session and for one that begins with a copy of it."""
    has_whole_records: bool = False
    """Whether the raw records of a run's steps can be read as a transcript by themselves."""
    is_read_last: Callable[[Source], bool] = lambda source: False
    """Tells whether a transcript builds on another, which should be in the store first."""
    lost_header: Callable[[bytes, str], Json | None] = lambda opening, session: None
    """Gives the record to put before a session's chunks from git, if their first bytes lack it."""
    session_files: Callable[[Path, str], Iterable[Path]] = lambda folder, session: ()
    """Finds, in one of the agent's folders, the files from which it would resume a session."""
    database: Database | None = None
    """For an agent that keeps its sessions in SQLite. `find` then lists those files too."""


def folder_from(variable: str, default: str) -> Path:
    """Give the folder that an environment variable names, or else the default."""
    return Path(os.environ.get(variable) or default).expanduser()


def own_folder(path: Path, peek: Peek) -> str:
    """Give a transcript's folder as its side input, for a format that refers to files in it."""
    return str(path.resolve().parent)


def _letters(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", name).lower()


def _composed(path: str) -> Path:
    # macOS may spell an accented letter as two characters, where an agent records one.
    return Path(unicodedata.normalize("NFC", path))
