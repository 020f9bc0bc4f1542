"""What the analyzers that look inside runs share: an incident, and grouping those into signals."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from replay_tui.core.base.paths import RunPaths, without_nested_worktree
from replay_tui.core.base.times import parse_duration
from replay_tui.core.effects.actions import Action, action_of
from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Duration, Params
from replay_tui.loop.findings import SEVERITIES, Severity, Signal, suggest_instruction
from replay_tui.loop.view import PrefixView

# Parsing a command is slow, so only one with such a word is examined for a test run.
_MAY_TEST = re.compile(
    r"(?i)test|spec|check|verify|tox|nox|jest|mocha|phpunit|bats|cypress|e2e|cover|\bci\b"
)
_TEMPORARY = re.compile(
    r"mktemp|^(?:/private)?(?:(?:/var)?/tmp|/var/folders/.*/T)/.|^\$\{?TMPDIR|/AppData/Local/Temp/."
)
RUN_AFTER_RUN = 3
"""What happens in at least this many runs is taken to be a pattern, and not chance."""


class WindowParams(Params):
    window: Duration = Field("30d", description="how far back to look")


@dataclass(frozen=True)
class Incident:
    """Something that happened in one run. `size` is for a threshold to be compared with."""

    key: str
    what: str
    steps: tuple[Node, ...]
    severity: Severity = "low"
    size: int = 1
    examples: tuple[str, ...] = ()


Examine = Callable[[PrefixView, Sequence[Node]], Iterable[Incident]]


def incidents(view: PrefixView, examine: Examine, window: str) -> Iterator[Incident]:
    """Find the incidents that ended in the window, and after the last decision on their key."""
    start = view.now - parse_duration(window)
    for incident in view.over_runs(examine, start):
        if incident.steps[-1].created_at > max(start, view.decided_at(incident.key) or start):
            yield incident


def signals(found: Iterable[Incident], advice: Callable[[str], str]) -> Iterator[Signal]:
    """Group incidents by their key into signals. `advice` words the suggestion for a key."""
    by_key: dict[str, list[Incident]] = defaultdict(list)
    for incident in sorted(found, key=lambda incident: incident.steps[-1].created_at):
        by_key[incident.key].append(incident)
    for key, alike in by_key.items():
        worst = max(reversed(alike), key=lambda incident: SEVERITIES.index(incident.severity))
        yield Signal(
            key=key,
            severity=worst.severity,
            examples=worst.examples,
            summary=worst.what + (f" (and {len(alike) - 1} more like it)" if alike[1:] else ""),
            suggestion=suggest_instruction(advice(key)),
            evidence=tuple(step.id for incident in alike for step in incident.steps),
        )


def count_runs(steps: Iterable[Node]) -> int:
    return len({step.run for step in steps})


def in_runs(steps: Iterable[Node]) -> str:
    """Give the end of a sentence that says in how many runs, if in more than one."""
    runs = count_runs(steps)
    return f" in {runs} runs" if runs > 1 else ""


def action_in_run(view: PrefixView, step: Node, run: Sequence[Node]) -> Action:
    """Work out what a step did, from its run alone: an analyzer may not look at other runs."""
    folder = fact_on(run[0], "folder")
    return action_of(step, view.detail(step), RunPaths(folder, folder, without_nested_worktree))


def is_test_run(view: PrefixView, step: Node, run: Sequence[Node]) -> bool:
    may_test = _MAY_TEST.search(step.command or step.tool) or step.command.endswith("…")
    if not may_test or step.kind in ("read", "search", "agent"):
        return False
    return any(effect.verb == "test" for effect in action_in_run(view, step, run).attempts)


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.search(path))


def may_change_files(step: Node) -> bool:
    return step.kind == "edit" or (step.kind in ("command", "") and bool(step.files))
