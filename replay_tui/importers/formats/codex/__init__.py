"""Codex."""

from replay_tui.importers.formats.codex import discovery, reader
from replay_tui.importers.formats.interface import Format

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=discovery.folders,
    find=discovery.find,
    side_inputs=discovery.thread_name,
    is_read_last=reader.is_fork,
)
