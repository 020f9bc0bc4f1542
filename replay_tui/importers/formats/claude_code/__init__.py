"""Claude Code."""

from replay_tui.importers.formats.claude_code import discovery, reader
from replay_tui.importers.formats.interface import Format

FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=discovery.folders,
    find=discovery.find,
    session_files=discovery.session_files,
    companions=discovery.sub_agent_files,
    side_inputs=discovery.side_inputs,
    passes_over=discovery.is_output,
    origin=lambda path, peek: peek(path, "uuid"),
    has_whole_records=True,
    is_read_last=discovery.is_sub_agent,
)
