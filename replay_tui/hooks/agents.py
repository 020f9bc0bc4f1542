"""The agents that have hooks, and how they differ."""

from typing import NamedTuple

from replay_tui.core.base.errors import InputError


class Agent(NamedTuple):
    name: str
    title: str
    settings_file: str
    """Where a project keeps its hooks."""
    servers_file: str
    """Where it keeps its MCP servers."""
    before_call: str
    """The event at which a call can be refused."""
    warns_at: str
    """The event at which a warning reaches the model."""
    after_turn: str
    can_ask: bool
    project_variable: str
    """The variable that names the folder in which the session started, if there is one."""
    trust: str
    """What a person has to do before the agent runs a project's hooks."""


CLAUDE_CODE = Agent(
    name="claude-code",
    title="Claude Code",
    settings_file=".claude/settings.json",
    servers_file=".mcp.json",
    before_call="PreToolUse",
    warns_at="PreToolUse",
    after_turn="Stop",
    can_ask=True,
    project_variable="CLAUDE_PROJECT_DIR",
    trust="trust this folder and its MCP server when it asks. /hooks then lists the hooks.",
)
CODEX = Agent(
    name="codex",
    title="Codex",
    settings_file=".codex/hooks.json",
    servers_file=".codex/config.toml",
    before_call="PreToolUse",
    warns_at="PreToolUse",
    after_turn="Stop",
    can_ask=False,  # It takes `ask` for a faulty answer, and runs the call.
    project_variable="",
    trust="trust this project, and then each hook in /hooks. Until then it silently skips them.",
)
GEMINI_CLI = Agent(
    name="gemini-cli",
    title="Gemini CLI",
    settings_file=".gemini/settings.json",
    servers_file=".gemini/settings.json",
    before_call="BeforeTool",
    warns_at="AfterTool",
    after_turn="AfterAgent",
    can_ask=False,  # With no terminal it waits for ever, and an event does not say if it has one.
    project_variable="GEMINI_PROJECT_DIR",
    trust="trust this folder when it asks. With --skip-trust it silently skips the hooks.",
)
AGENTS = {agent.name: agent for agent in (CLAUDE_CODE, CODEX, GEMINI_CLI)}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise InputError(f"The agent is one of {', '.join(AGENTS)}, and not {name!r}.")
    return AGENTS[name]
