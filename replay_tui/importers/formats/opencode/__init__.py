"""OpenCode."""

from replay_tui.importers.formats.interface import Format
from replay_tui.importers.formats.opencode import database, reader

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=database.folders,
    find=lambda folder, search: database.databases_in(folder),
    session_files=database.session_files,
    database=database.DATABASE,
)
