"""OpenCode."""

from replay_tui.importers.formats.interface import Format
from replay_tui.importers.formats.opencode import database, discovery, reader

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=discovery.folders,
    find=lambda folder, search: discovery.databases_in(folder),
    session_files=discovery.session_files,
    database=database.DATABASE,
)
