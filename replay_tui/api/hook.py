"""Answering an agent's hook event by the adopted guards.

This runs before every call that an agent makes, so it imports neither the store nor pydantic.
"""

import os
from pathlib import Path

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import normalize_path
from replay_tui.core.model.step import Step
from replay_tui.core.repository.store_folder import find_root, store_folder, valid_root
from replay_tui.core.repository.working_tree import is_file, is_folder
from replay_tui.hooks.agents import AGENTS, Agent, agent_named
from replay_tui.hooks.protocol import Objection, ToolEvent, answer_to, tool_event
from replay_tui.importers.reading.tools import translate_call
from replay_tui.importers.writing.relative_paths import with_relative_paths
from replay_tui.loop.rules.call import Call
from replay_tui.loop.rules.guards import adopted_guards

AGENT_NAMES = tuple(AGENTS)


def answer_event(agent_name: str, content: Json, root: Path | None = None) -> Json | None:
    """Give the answer in the agent's protocol, or None if no guard objects.

    Without a `root`, the project is the one that the agent works in.
    """
    agent = agent_named(agent_name)
    event = tool_event(agent, content)
    if event is None:
        return None
    root = _guarded_root(agent, event) if root is None else valid_root(root)
    guards = adopted_guards(_policy_path(root))
    call = _call_of(event, root)
    met = [Objection(rule.name, rule.guard, rule.message) for rule in guards if rule.matches(call)]
    return answer_to(agent, event, met)


def _policy_path(root: Path) -> Path:
    return store_folder(root) / "policy.toml"


def _guarded_root(agent: Agent, event: ToolEvent) -> Path:
    """Find the project whose guards hold. The call itself may run outside of it."""
    folders = filter(None, (os.environ.get(agent.project_variable), event.folder, os.curdir))
    roots = [find_root(Path(folder).absolute()) for folder in folders]
    return next((root for root in roots if is_file(_policy_path(root))), roots[-1])


def _call_of(event: ToolEvent, root: Path) -> Call:
    """Read a call as an import would, so that a replay has seen what a guard sees."""
    folder = Path(event.folder or root).absolute()
    project = normalize_path(str(_project_around(folder, root)))
    step = Step(run="", key="", kind="other", tool=event.tool, arguments=event.arguments)
    step = with_relative_paths(translate_call(step.changed(folder=str(folder))), project)
    return Call(step.kind, step.tool, step.command, project, step.folder, step.reads, step.edits)


def _project_around(folder: Path, root: Path) -> Path:
    """Give the project's folder as a call in `folder` knows it: in a worktree, it is another."""
    if not (is_folder(folder) or folder.is_relative_to(root)):
        return folder  # The agent's tools run elsewhere, such as in a container.
    own = find_root(folder)
    return own if store_folder(own).resolve() == store_folder(root).resolve() else root
