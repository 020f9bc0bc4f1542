"""The command that continues a run in its agent."""

import re
import shlex

from replay_tui.core.base.paths import is_absolute

_COMMANDS = {
    "claude-code": "claude --resume {}",
    "codex": "codex resume {}",
    "gemini-cli": "gemini --resume {}",
    "opencode": "opencode --session {}",
    "copilot-cli": "copilot --resume={}",
    "cline": "cline --id {}",
    "pi": "pi --session {}",
    "qwen-code": "qwen --resume {}",
}
# An older task of Cline has no id in its transcript, so its run is named by a hash.
_CLINE_TASK = re.compile(r"[0-9a-f]{32}")
# Anything else could be taken for an option, or means something to a shell.
_SESSION_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")


def resume_command(format_name: str, session: str, folder: str) -> str | None:
    """Write a line for a shell that goes to the session's folder and resumes it there."""
    if format_name not in _COMMANDS or not _SESSION_ID.fullmatch(session):
        return None
    if format_name == "cline" and _CLINE_TASK.fullmatch(session):
        return None
    command = _COMMANDS[format_name].format(session)
    # Quotes do not tame a control character that is pasted, nor a backslash in fish.
    is_safe = is_absolute(folder) and folder.isprintable() and "\\" not in folder
    return f"cd {shlex.quote(folder)} && {command}" if is_safe else command
