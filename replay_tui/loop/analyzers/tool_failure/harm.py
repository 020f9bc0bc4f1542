"""Grading a repeated error by what the agent did about it.

An *obstacle* stops the same call in run after run, and the agent has to work round it each time.
A *slip* is a mistake that the agent fixes by itself.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.facts import COULD_NOT_START, call_facts, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.commands import command_name, whole_command
from replay_tui.loop.analyzers.incidents import RUN_AFTER_RUN, count_runs
from replay_tui.loop.analyzers.recovery import Recovery, recovery_from
from replay_tui.loop.findings import Severity
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_FOLDERS_AND_NUMBERS = re.compile(r"\S*[/\\]|\d+")


class FollowedFailure(NamedTuple):
    """A failure, with what came next."""

    step: Node
    call: str
    """A name for the call, such as `go test`. Reads, searches and edits have none."""
    recovery: Recovery
    session: str
    """Its run or, for a sub-agent, the run that started that."""


@dataclass(frozen=True)
class Harm:
    """The grade of some failures, and the example to quote."""

    failures: list[Node]
    severity: Severity
    example: Node
    worked_instead: Node | None = None
    """The call that worked in place of the example."""
    call: str = ""
    """For an obstacle, the name of the call that it stops."""
    is_slip: bool = False


def follow_failures(view: PrefixView, after: datetime) -> dict[str, FollowedFailure]:
    """Follow the imported failures, and give them by their ids."""
    return {each.step.id: each for each in view.over_runs(Incremental(_FailureScanner), after)}


def severity_by_count(failures: list[Node]) -> Severity:
    return "high" if len(failures) >= 10 else "medium" if len(failures) >= 5 else "low"


def harm_of_missing_path(failures: list[Node], followed: dict[str, FollowedFailure]) -> Harm:
    """Grade by the count, since a few runs may guess the same likely name by chance."""
    severity, example = (
        severity_by_count(failures),
        _example([followed[step.id] for step in failures]),
    )
    return Harm(failures, severity, *example, is_slip=severity == "low")


def harm_of(
    view: PrefixView, failures: list[Node], followed: dict[str, FollowedFailure], min_count: int
) -> Harm:
    """Grade failures that have one error by what the agent mostly did about them."""
    imported = [followed[step.id] for step in failures if step.kind]
    example = _example(imported) if _mostly(imported, "changed") else (failures[-1], None)
    slip = Harm(failures, "low", *example, is_slip=True)
    if all(call_facts(step).tests_failed for step in failures):
        # A red test is doing its job, unless one session after another leaves it red.
        left_red = {each.session for each in imported if each.recovery.how in ("none", "retried")}
        return Harm(failures, "medium", failures[-1]) if len(left_red) >= RUN_AFTER_RUN else slip
    alike = _most_widespread(imported)
    steps, call = [each.step for each in alike], alike[0].call
    is_an_obstacle = call and len(steps) >= min_count and count_runs(steps) > 1
    if is_an_obstacle and _mostly(imported, "changed", "none"):
        severity: Severity = "high" if _fails_as_a_rule(view, call, steps) else "medium"
        return Harm(steps, severity, *_example(alike), call)
    # Across runs, unrelated reads and edits share an error by chance.
    is_one_problem = len(alike) >= min_count or count_runs(failures) == 1
    if is_one_problem and _mostly(imported, "none"):
        return Harm(failures, "medium" if len(failures) >= 5 else "low", *example)
    return slip


def _fails_as_a_rule(view: PrefixView, call: str, failures: list[Node]) -> bool:
    """Tell whether a call fails in run after run, and in half of the runs that have made it."""
    first, runs = failures[0], count_runs(failures)
    if runs < RUN_AFTER_RUN:
        return False
    if call == first.tool:
        return True
    # This goes by a command's text, since parsing them all is slow.
    later = view.steps(first.created_at, tool=first.tool)
    return 2 * runs >= count_runs(step for step in later if call in step.command)


def _mostly(failures: list[FollowedFailure], *hows: str) -> bool:
    """Tell whether more than half of the failures ended in one of these ways."""
    return 2 * sum(each.recovery.how in hows for each in failures) > len(failures)


def _most_widespread(failures: list[FollowedFailure]) -> list[FollowedFailure]:
    """Give the failures of the one call that failed, in the very same words, in the most runs."""
    groups: dict[tuple[str, str], list[FollowedFailure]] = defaultdict(list)
    for each in failures:
        name = each.call or each.step.command or each.step.label
        groups[name, _FOLDERS_AND_NUMBERS.sub("", each.step.error)].append(each)
    return max(groups.values(), key=lambda group: (count_runs(e.step for e in group), len(group)))


def _example(failures: list[FollowedFailure]) -> tuple[Node, Node | None]:
    """Choose the latest failure whose replacement is the commonest, and give both."""
    pairs = [
        (each.step, each.recovery.by)
        for each in reversed(failures)
        if each.recovery.by and each.recovery.how == "changed" and each.step.kind != "edit"
    ]
    counts = Counter(worked.label for _, worked in pairs)
    return (
        max(pairs, key=lambda pair: counts[pair[1].label]) if pairs else (failures[-1].step, None)
    )


class _FailureScanner:
    """Finds how each imported failure of a run ended. One with no recovery yet is tried again."""

    def __init__(self) -> None:
        self._found: dict[int, FollowedFailure] = {}

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> Iterable[FollowedFailure]:
        for index, each in self._found.items():
            if each.recovery.how == "none":
                self._found[index] = each._replace(recovery=recovery_from(run, index))
        session = fact_on(run[0], "parent") or run[0].run
        for index, step in enumerate(run[start:], start):
            if step.kind and went_wrong(step):
                self._found[index] = FollowedFailure(
                    step, _call_name(view, step), recovery_from(run, index), session
                )
        return self._found.values()


def _call_name(view: PrefixView, step: Node) -> str:
    """Name the call that failed, or give nothing if the call itself was not at fault."""
    could_not_start = step.number("exitCode") in COULD_NOT_START or "spawn" in step.error
    if could_not_start or not (step.command or step.kind in ("read", "search", "edit")):
        return step.tool
    # Where tests ran and failed, the command was right.
    return "" if call_facts(step).tests_failed else command_name(whole_command(view, step))
