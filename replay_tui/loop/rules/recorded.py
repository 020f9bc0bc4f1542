"""Matching a rule against recorded steps, each read as the call that a guard would have seen."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.facts import went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import Detail
from replay_tui.loop.rules.call import Call, Part
from replay_tui.loop.rules.rule import Rule
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView


class Match(NamedTuple):
    rule: Rule
    step: Node
    parts: list[Part]

    @property
    def example(self) -> str:
        """Quote what the rule matched: a line and its file, or a command."""
        part, match = self.parts[0], self.rule.match
        name = part.changed.rpartition("/")[2]
        if match.added:
            return f"{name} + {next(filter(match.added.is_in, part.added), '').strip()}"
        if match.removed:
            return f"{name} - {next(filter(match.removed.is_in, part.removed), '').strip()}"
        return part.spellings[0] if part.spellings and not match.error else self.step.label


def matches(
    rule: Rule, view: PrefixView, after: datetime, on_step: Callable[[], None] | None = None
) -> list[Match]:
    """List the calls later than `after` that a rule matches, oldest first.

    `on_step` is called before each run is read, and may raise to cancel.
    """
    found = view.over_runs(_examiner(rule, on_step), after)
    later = (match for match in found if match.step.created_at > after)
    return sorted(later, key=lambda match: match.step.created_at)


def call_of(step: Node, detail: Detail, project: str) -> Call:
    return Call(
        kind=step.kind,
        tool=step.tool,
        command=detail.command,
        project=project,
        folder=detail.folder,
        reads=step.files if step.kind in ("read", "search") else (),
        edits=detail.edits,
        error=f"{step.error}\n{detail.output or ''}" if went_wrong(step) else "",
    )


# A view remembers its answers by examiner, so a rule must keep the same one.
@lru_cache
def _examiner(rule: Rule, on_step: Callable[[], None] | None) -> Incremental[PrefixView, Match]:
    return Incremental(lambda: _Scanner(rule, on_step))


class _Scanner:
    def __init__(self, rule: Rule, on_step: Callable[[], None] | None) -> None:
        self._rule, self._on_step = rule, on_step
        self._found: list[Match] = []

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[Match]:
        if self._on_step:
            self._on_step()
        rule, project = self._rule, fact_on(run[0], "folder")
        steps = list(filter(self._may_match, run[start:]))
        for step, detail in zip(steps, view.inputs(steps, rule.reads_errors), strict=True):
            if parts := rule.matching_parts(call_of(step, detail, project)):
                self._found.append(Match(rule, step, parts))
        return self._found

    def _may_match(self, step: Node) -> bool:
        """Tell without its evidence whether a step is worth a closer look."""
        match = self._rule.match
        if not (step.is_action and match.may_hold(step.kind, step.tool)):
            return False
        if match.error and not went_wrong(step):
            return False
        is_whole_command = step.kind == "command" and not step.command.endswith("…")
        return not is_whole_command or match.may_be_in(step.command)
