"""Codex."""

from replay_tui.importers.formats.codex import discovery, reader
from replay_tui.importers.formats.interface import Format

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=discovery.folders,
    find=discovery.find,
    session_files=discovery.session_files,
    side_inputs=discovery.thread_name,
    is_read_last=reader.is_fork,
)
