"""The tools of Cursor. Its transcripts and its editor have different names for them."""

from replay_tui.importers.reading.tools import (
    as_command,
    as_delegation,
    as_deletion,
    as_patch,
    as_read,
    as_replacement,
    as_search,
    tool_table,
)

TOOLS = tool_table(
    {
        as_command: "run_terminal_command run_terminal_command_v2",
        as_read: "readfile read_file_v2",
        as_replacement: "strreplace search_replace editnotebook edit_file_v2",
        as_patch: "applypatch",
        as_deletion: "delete delete_file",
        as_search: "rg semanticsearch codebase_search glob_file_search ripgrep_raw_search"
        " list_dir_v2",
        as_delegation: "subagent task_v2",
    }
)
