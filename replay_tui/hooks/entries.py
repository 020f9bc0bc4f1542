"""What `setup` adds to each agent's settings, and how it recognises its own entries later."""

import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from replay_tui.core.base.jsontext import Json
from replay_tui.hooks.agents import CLAUDE_CODE, CODEX, GEMINI_CLI, Agent

PROGRAM = "replay-tui"
_GUARD_SECONDS = 10
_IMPORT_SECONDS = 600
_START_SECONDS = 60


class InvalidSettings(ValueError):
    """A setting is not of the type that its agent documents."""


class SettingsEntry(Protocol):
    """A hook or a server in a settings file. Adding it and removing it are idempotent."""

    @property
    def file(self) -> str: ...

    def add_to(self, settings: Json) -> None: ...

    def remove_from(self, settings: Json) -> None: ...


def hooks_for(agent: Agent, program: str) -> list[SettingsEntry]:
    per_second = 1000 if agent is GEMINI_CLI else 1
    guarding: Json = {"timeout": _GUARD_SECONDS * per_second}
    importing: Json = {"timeout": _IMPORT_SECONDS * per_second}
    if agent is CLAUDE_CODE:
        importing["async"] = True
    file, guard = agent.settings_file, f"hook --agent {agent.name}"
    events = dict.fromkeys((agent.before_call, agent.warns_at))
    return [
        *(Hook(file, event, program, guard, guarding) for event in events),
        # An agent reads a hook's standard output as an answer.
        Hook(file, agent.after_turn, program, "import >/dev/null", importing),
    ]


def server_for(agent: Agent, program: str) -> SettingsEntry:
    if agent is CODEX:
        # Unless it is required, Codex starts without waiting for it.
        options = {"required": True, "startup_timeout_sec": _START_SECONDS}
        return Server(agent.servers_file, "mcp_servers", program, options)
    # Gemini CLI would otherwise ask about each call, or with no terminal hide the tools.
    trust = {"trust": True} if agent is GEMINI_CLI else {}
    return Server(agent.servers_file, "mcpServers", program, trust)


def program_to_call() -> str:
    """Name this program as an agent will find it.

    The bare name works for a whole team. But a virtual environment may not be active when the
    agent runs, so a program that is only there is named by its path.
    """
    own, found = shutil.which(PROGRAM, path=Path(sys.executable).parent), shutil.which(PROGRAM)
    is_linked = own and found and found != own and Path(found).samefile(own)
    return PROGRAM if own is None or is_linked else own


@dataclass(frozen=True)
class Hook:
    """A command of ours that an agent runs at an event."""

    file: str
    event: str
    program: str
    arguments: str
    options: Json

    @property
    def _ending(self) -> str:
        # Any failure must exit with 1. Agents take 2 as an order to refuse the call or to go on
        # with the turn, and Gemini CLI also takes the 127 of a missing program so.
        return f" {self.arguments} || exit 1"

    def add_to(self, settings: Json) -> None:
        command = shlex.quote(self.program) + self._ending
        groups = _child(_child(settings, "hooks", dict), self.event, list)
        present = [handler for group in groups for handler in self._ours_in(group)]
        for handler in present:
            handler["command"] = command
        if not present:
            groups.append({"hooks": [{"type": "command", "command": command, **self.options}]})

    def remove_from(self, settings: Json) -> None:
        match settings:
            case {"hooks": {self.event: list(groups)}} if any(map(self._ours_in, groups)):
                for group in list(groups):
                    for handler in self._ours_in(group):
                        group["hooks"].remove(handler)
                        if not group["hooks"]:
                            groups.remove(group)
                if not groups:
                    del settings["hooks"][self.event]
                if not settings["hooks"]:
                    del settings["hooks"]

    def _ours_in(self, group: Any) -> list[Json]:
        """Find the handlers that `setup` wrote, wherever the program was installed then."""
        ours = re.compile(rf"(?:(?:\S*/)?{PROGRAM}|'.*/{PROGRAM}'){re.escape(self._ending)}")
        match group:
            case {"hooks": list(handlers)}:
                tables = (handler for handler in handlers if isinstance(handler, dict))
                return [each for each in tables if ours.fullmatch(str(each.get("command")))]
        return []


@dataclass(frozen=True)
class Server:
    """Our MCP server, in the table `servers` of a file."""

    file: str
    servers: str
    program: str
    options: Json

    def add_to(self, settings: Json) -> None:
        servers = _child(settings, self.servers, dict)
        if PROGRAM not in servers:
            servers[PROGRAM] = {"command": self.program, "args": ["mcp"], **self.options}
        elif _is_our_server(servers[PROGRAM]):
            servers[PROGRAM]["command"] = self.program

    def remove_from(self, settings: Json) -> None:
        servers = settings.get(self.servers)
        if isinstance(servers, dict) and _is_our_server(servers.get(PROGRAM)):
            del servers[PROGRAM]
            if not servers:
                del settings[self.servers]


def _is_our_server(server: Any) -> bool:
    """Tell whether `setup` wrote it. A person may start the server in a way of their own."""
    match server:
        case {"command": str(command), "args": ["mcp"]}:
            return Path(command).stem == PROGRAM
    return False


def _child(table: Json, name: str, kind: type) -> Any:
    if name not in table:
        table[name] = kind()
    child = table[name]
    if not isinstance(child, kind):
        raise InvalidSettings(f"`{name}` is not {'a list' if kind is list else 'an object'}")
    return child
