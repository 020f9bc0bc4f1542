"""Gemini CLI."""

from replay_tui.importers.formats.gemini_cli import discovery, reader
from replay_tui.importers.formats.interface import Format

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=discovery.folders,
    find=discovery.find,
    session_files=discovery.session_files,
    companions=discovery.sub_agent_files,
    lost_header=reader.lost_header,
)
