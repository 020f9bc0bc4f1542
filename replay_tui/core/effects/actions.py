"""What a step did, in one form for tools, shell commands and steps from `add`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from replay_tui.core.base.paths import RunPaths
from replay_tui.core.effects.effects import CHANGES, LOOKS, TOOL_NAMES, Effect, Verb, effect_of_edit
from replay_tui.core.effects.shell.commands import effects_of_command
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.facts import call_facts, did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.core.store.detail import Detail, load_detail
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store

_BOOKKEEPING = re.compile(
    r"(?i)todo|^task_?(?:create|update|list|get|tracker|stop)|plan|think|finish|submit|complete"
    r"|question|^ask|skill|^web_?|_web_|fetch|^(?:wait|close)_agent|kill|memory|topic"
    r"|(?:^|_)(?:get|list|search|read)(?:_|$)"
)
_NOT_COMMITTED = re.compile(
    r"(?i)nothing to commit|no changes added|\bfail|\babort|(?:error|fatal):"
)
_NOT_PUSHED = re.compile(r"Everything up-to-date|failed to push|\[(?:remote )?rejected\]")
_COMMITTED = re.compile(r"(?m)^\[[^\]\n]+ [0-9a-f]{7,}\] ")


@dataclass(frozen=True)
class Action:
    """A step with its evidence and its effects, whose paths are the project's."""

    node: Node
    detail: Detail
    attempts: tuple[Effect, ...]
    """All that it set out to do, in order. Nothing, if it was refused or cancelled."""

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """Give the attempts, without those that a failure shows not to have happened."""
        if not self.node.failed:
            return tuple(e for e in self.attempts if not self._came_to_nothing(e))
        return tuple(e for e in self.attempts if self._happened_anyway(e))

    @property
    def edits(self) -> list[Edit]:
        return [effect.edit for effect in self.effects if effect.edit]

    @property
    def changed_paths(self) -> list[str]:
        return list(dict.fromkeys(p for e in self.effects for p in e.changed_paths))

    @property
    def output(self) -> str:
        return self.detail.output or ""

    def does(self, *verbs: Verb) -> bool:
        return any(effect.verb in verbs for effect in self.effects)

    def _came_to_nothing(self, effect: Effect) -> bool:
        """Tell from the output whether a commit or a push failed, despite an exit code of 0."""
        if effect.verb == "commit":
            return not _COMMITTED.search(self.output) and bool(_NOT_COMMITTED.search(self.output))
        return effect.verb == "push" and bool(_NOT_PUSHED.search(self.output))

    def _happened_anyway(self, effect: Effect) -> bool:
        """Guess whether an effect took place although its step failed."""
        if effect.verb == "commit":
            return bool(_COMMITTED.search(self.output))
        if effect.verb == "delete" and len(effect.paths) > 1:
            return True
        if effect.verb in CHANGES:
            # In `sed -i … && pytest`, it is far more often the tests that fail.
            return self.node.kind != "edit" and self.attempts[-1].verb not in CHANGES
        return effect.verb not in ("uncommit", "push", "propose", "publish")


def action_of(node: Node, detail: Detail, paths: RunPaths) -> Action:
    """Work out what a step did. `paths` are those of its run."""
    has_run = node.is_action and not did_nothing(node)
    return Action(node, detail, tuple(_attempts(node, detail, paths)) if has_run else ())


def _attempts(node: Node, detail: Detail, paths: RunPaths) -> Iterator[Effect]:
    if node.kind == "edit":
        for edit in detail.edits:
            yield effect_of_edit(_with_creation_recognised(edit, detail)).renamed(paths.place)
        yield from _of_command(detail.command, detail.folder, paths)
        if not detail.edits and node.files:
            yield Effect("write", node.files).renamed(paths.place)
        elif not detail.edits:
            yield Effect("unknown", program=node.tool)
    elif node.kind in ("read", "search"):
        verb: Verb = "read" if node.kind == "read" else "search"
        yield Effect(verb, node.files or (".",)).renamed(paths.place)
    elif not node.kind:
        yield from _of_added_step(node, paths)
    elif detail.command:
        yield from _of_command(detail.command, detail.folder, paths)
    elif node.kind == "command" and call_facts(node).is_poll:
        # A poll shows more of what an earlier command prints.
        yield Effect("search", (".",))
    elif node.kind != "agent":
        yield from _other_tool(node.tool)


def _of_command(command: str, folder: str, paths: RunPaths) -> tuple[Effect, ...]:
    if not command:
        return ()
    return effects_of_command(command, paths.project, paths.in_checkout(folder), paths.relocate)


def _with_creation_recognised(edit: Edit, detail: Detail) -> Edit:
    """Turn a write into a creation if the output says so, or if the new file is empty."""
    is_said = (detail.output or "").startswith("File created")
    is_new = edit.action == "write" and edit.before is None and (is_said or not edit.new)
    return replace(edit, action="create") if is_new else edit


def _of_added_step(node: Node, paths: RunPaths) -> Iterator[Effect]:
    """Guess from its tool or its command what a step from `add` did to the files that it names."""
    effects = _of_command(node.command, "", paths)
    files = tuple(map(paths.place, node.files))
    only_looks = node.tool.lower() in ("read", "grep", "glob", "search") or (
        effects and all(effect.verb in LOOKS for effect in effects)
    )
    if files and not any(effect.verb in ("stage", "commit", "push") for effect in effects):
        yield Effect("read" if only_looks else "touch", files)
    yield from effects
    if not files and not node.command:
        yield from _other_tool(node.tool)


def _other_tool(tool: str) -> Iterator[Effect]:
    for verb, pattern in TOOL_NAMES.items():
        if re.search(pattern, tool):
            yield Effect(verb, (".",), tool)
            return
    if not _BOOKKEEPING.search(tool):
        yield Effect("unknown", program=tool)


class ActionReader:
    """Reads from evidence what the steps of a graph did."""

    def __init__(self, graph: Graph, evidence: Evidence, checkouts: Checkouts) -> None:
        self.graph, self.evidence, self.checkouts = graph, evidence, checkouts

    def of(self, node: Node) -> Action:
        detail = load_detail(self.evidence, node)
        return action_of(node, detail, self.checkouts.paths(node.run))


@contextmanager
def read_actions(store: Store, graph: Graph) -> Iterator[ActionReader]:
    """Open a reader of what the steps of `graph` did, for use on one thread."""
    with store.evidence() as evidence:
        yield ActionReader(graph, evidence, Checkouts(store, graph))
