"""Turning import, guards and MCP on or off in a project's agent settings."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import tomlkit

from replay_tui.core.base.decoding import read_text
from replay_tui.core.base.errors import InputError, how_to_install
from replay_tui.core.base.files import replace_file
from replay_tui.core.base.jsontext import Json, encode
from replay_tui.core.base.text import lines_without_ends
from replay_tui.hooks.agents import AGENTS, CODEX, Agent, agent_named
from replay_tui.hooks.entries import PROGRAM, SettingsEntry, hooks_for, program_to_call, server_for


@dataclass(frozen=True)
class SettingsChange:
    """One settings file's text, before and after. It is None where there is no file."""

    agent: str
    path: str
    before: str | None
    after: str | None

    @property
    def action(self) -> Literal["create", "update", "delete"]:
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "update"

    @property
    def diff(self) -> str:
        old, new = (lines_without_ends(text or "") for text in (self.before, self.after))
        return "\n".join(unified_diff(old, new, self.path, self.path, lineterm=""))

    def to_json(self) -> Json:
        return {"agent": self.agent, "path": self.path, "action": self.action, "diff": self.diff}


@dataclass(frozen=True)
class Setup:
    changes: list[SettingsChange]
    done: bool
    notes: list[str]
    """What is left for a person to do or to know."""

    def to_json(self) -> Json:
        changes = [change.to_json() for change in self.changes]
        return {"changes": changes, "done": self.done, "notes": self.notes}


def set_up(root: Path, names: Sequence[str], *, remove: bool, confirm: bool) -> Setup:
    """Work out the changes for the named agents, or for all. With `confirm`, make them."""
    agents = [agent_named(name) for name in dict.fromkeys(names or AGENTS)]
    program = program_to_call()
    # Every file is read before any is written, so that a faulty one leaves all as they were.
    changes = [change for agent in agents for change in _changes(root, agent, program, remove)]
    if confirm:
        for change in changes:
            _write(root, change.path, change.after)
    return Setup(changes, confirm, [] if remove else list(_notes(root, agents, program)))


def _changes(root: Path, agent: Agent, program: str, remove: bool) -> Iterator[SettingsChange]:
    entries = hooks_for(agent, program)
    if remove or _can_serve():
        entries.append(server_for(agent, program))
    for file in dict.fromkeys(entry.file for entry in entries):
        path = root / file
        try:
            before = read_text(path) if path.exists() else None
            after = _edited(file, before, [e for e in entries if e.file == file], remove)
        except ValueError as error:
            advice = "Fix it, or name the other agents with --agent. Nothing was changed."
            raise InputError(f"Cannot change {path}: {error}. {advice}") from None
        if after != before:
            yield SettingsChange(agent.name, file, before, after)


def _can_serve() -> bool:
    return find_spec("mcp") is not None


def _edited(file: str, text: str | None, entries: list[SettingsEntry], remove: bool) -> str | None:
    """Give a file's text with the entries added or removed, or None if nothing is left in it."""
    if remove and PROGRAM not in (text or ""):
        return text
    is_toml = file.endswith(".toml")
    parse = tomlkit.parse if is_toml else _parse
    found, settings = parse(text or ""), parse(text or "")
    for entry in entries:
        if remove:
            entry.remove_from(settings)
        else:
            entry.add_to(settings)
    if settings == found:
        return text
    if is_toml:
        return _as_toml(text or "", settings)
    return _laid_out_like(text or "\n", settings) if settings else None


def _parse(text: str) -> Json:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*"), error.pos):
            raise ValueError(f"the comment in line {error.lineno} would be lost") from None
        raise ValueError(f"it is not JSON ({error})") from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return settings


def _as_toml(original: str, settings: Json) -> str | None:
    text = tomlkit.dumps(settings).rstrip()
    if tomlkit.parse(text) != settings:
        raise ValueError("a new table would swallow the lines after its dotted keys")
    return text + ("\r\n" if "\r\n" in original else "\n") if text else None


def _laid_out_like(original: str, settings: Json) -> str:
    """Write settings with the indentation and the line ends that their file has."""
    indent = re.search(r"(?m)^[ \t]+(?=\S)", original)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    text += "\n" if original.endswith("\n") else ""
    return text.replace("\n", "\r\n") if "\r\n" in original else text


def _write(root: Path, file: str, text: str | None) -> None:
    path = root / file
    if text is None and not path.is_symlink():
        path.unlink()
        if path.parent != root:
            with suppress(OSError):  # The folder holds something else.
                path.parent.rmdir()
    else:
        path.parent.mkdir(exist_ok=True)
        replace_file(path, [encode(text or "{}\n")])


def _notes(root: Path, agents: list[Agent], program: str) -> Iterator[str]:
    for agent in agents:
        yield f"In {agent.title}, {agent.trust}"
    if not _can_serve():
        yield f"MCP needs the extra `server`. {how_to_install('server')} Then run setup again."
    elif CODEX in agents:
        yield f"Commit {CODEX.servers_file} only if everyone has replay-tui: Codex needs it."
    if program != PROGRAM:
        yield (
            f"The hooks call {program}, which only this machine has. "
            "Before you commit them, install with pipx and run setup again."
        )
    if root.resolve() == Path.home().resolve():
        yield "This is your home folder, so the hooks will run in every project."
