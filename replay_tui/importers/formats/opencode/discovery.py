"""Where OpenCode keeps its databases."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from replay_tui.importers.formats.interface import folder_from
from replay_tui.importers.formats.opencode.database import tables_that_list
from replay_tui.importers.reading.databases import open_database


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
            if tables_that_list(connection, session):
                yield path


def _data_folder() -> Path:
    return folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"


def _chosen_database() -> Path:
    return _data_folder() / (os.environ.get("OPENCODE_DB") or "opencode.db")
