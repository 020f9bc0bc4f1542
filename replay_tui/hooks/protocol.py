"""Reading an agent's event, and wording the answer that this agent obeys."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import printable
from replay_tui.core.model.guard_reasons import reason_of
from replay_tui.hooks.agents import CODEX, GEMINI_CLI, Agent

_STRICTEST_FIRST = ("deny", "ask", "warn")
_CANNOT_ASK = (
    "This call needs a person's approval, and {agent} cannot ask for it, so it was not run. "
    "Do not work around the guard. Tell the user what you wanted to do, and why."
)
_ONLY_A_WARNING = "This is a warning. The call was not stopped."


class ToolEvent(NamedTuple):
    """An event about a call, with the tool and the arguments that a transcript gives it."""

    name: str
    tool: str
    arguments: Any
    folder: str


class Objection(NamedTuple):
    guard: str
    action: str
    message: str


def tool_event(agent: Agent, event: Json) -> ToolEvent | None:
    """Read an event, or give None if guards do not apply to it."""
    name, tool, folder = (event.get(key) for key in ("hook_event_name", "tool_name", "cwd"))
    if not isinstance(name, str):
        raise InputError("The event has no hook_event_name.")
    if name not in (agent.before_call, agent.warns_at):
        return None
    arguments = event.get("tool_input")
    if not isinstance(tool, str) or arguments is None:
        raise InputError(f"The {name} event has no tool_name, or no tool_input.")
    # For hooks, Codex reports its calls in Claude Code's form. Turn them back into its own.
    if agent is CODEX and tool == "Bash":
        tool = "exec_command"
    elif agent is CODEX and tool == "apply_patch" and isinstance(arguments, dict):
        arguments = arguments.get("command", arguments)
    return ToolEvent(name, tool, arguments, folder if isinstance(folder, str) else "")


def answer_to(agent: Agent, event: ToolEvent, objections: Sequence[Objection]) -> Json | None:
    """Word the strictest objection's action, with every reason. It never approves a call."""
    objections = sorted(objections, key=lambda each: _STRICTEST_FIRST.index(each.action))
    warnings = [each for each in objections if each.action == "warn"]
    if event.name == agent.before_call and objections != warnings:
        return _stop(agent, event, objections)
    if event.name == agent.warns_at and warnings:
        return _specific(event, additionalContext=f"{_reasons(warnings)}\n{_ONLY_A_WARNING}")
    return None


def _stop(agent: Agent, event: ToolEvent, objections: Sequence[Objection]) -> Json:
    action, reason = objections[0].action, _reasons(objections)
    if action == "ask" and not agent.can_ask:
        action, reason = "deny", f"{reason}\n{_CANNOT_ASK.format(agent=agent.title)}"
    if agent is GEMINI_CLI:
        return {"decision": action, "reason": reason}
    # The reason for an `ask` is shown only to the person, so the model gets it as context.
    context = {"additionalContext": reason} if action == "ask" else {}
    return _specific(event, permissionDecision=action, permissionDecisionReason=reason, **context)


def _specific(event: ToolEvent, **fields: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def _reasons(objections: Sequence[Objection]) -> str:
    default = "This project's policy objects to the call."
    return printable("\n".join(reason_of(o.guard, o.message or default) for o in objections))
