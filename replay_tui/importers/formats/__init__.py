"""The formats that can be imported. Each is a module or a package that defines `FORMAT`."""

from replay_tui.core.base.errors import InputError, did_you_mean
from replay_tui.importers.formats import (
    atif,
    claude_code,
    cline,
    codex,
    copilot_chat,
    copilot_cli,
    cursor,
    gemini_cli,
    mini_swe_agent,
    nova,
    opencode,
    openhands,
    otlp,
    pi,
    qwen_code,
    swe_agent,
)
from replay_tui.importers.formats.interface import Format

FORMATS: tuple[Format, ...] = (
    claude_code.FORMAT,
    codex.FORMAT,
    gemini_cli.FORMAT,
    opencode.FORMAT,
    copilot_cli.FORMAT,
    copilot_chat.FORMAT,
    cursor.FORMAT,
    cline.FORMAT,
    pi.FORMAT,
    qwen_code.FORMAT,
    atif.FORMAT,
    swe_agent.FORMAT,
    mini_swe_agent.FORMAT,
    openhands.FORMAT,
    otlp.FORMAT,
    nova.FORMAT,
)


def format_named(name: str) -> Format:
    by_name = {known.name: known for known in FORMATS}
    if name not in by_name:
        raise InputError(
            f"There is no format {name!r}. {did_you_mean(name, by_name)}", "import.unknown_format"
        )
    return by_name[name]
