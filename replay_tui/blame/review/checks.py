"""The check that followed an edit: whether its run went on to test the file, and how that went."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.checks import signs
from replay_tui.core.effects.checks.coverage import coverage
from replay_tui.core.effects.effects import CHECKS, Effect, Verb
from replay_tui.core.graph.runs import (
    sub_agents,
    top_run,
    with_descendants,
)
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.facts import CHECK_OUTCOMES, Check, check_of
from replay_tui.core.model.nodes import Node

HunkCheck = Check | Literal["none"]


class CheckAfter(NamedTuple):
    check: HunkCheck = "none"
    step: str | None = None
    is_tested: bool = False
    """Whether tests ran at all, and not only a linter or a build."""


class LaterChecks:
    """Finds the checks after edits. It reads each check once."""

    def __init__(self, actions: ActionReader) -> None:
        self._actions, self._graph = actions, actions.graph
        self._checks_by_run: dict[str, list[Node]] = {}
        self._read: dict[str, Action] = {}

    def after(self, step_id: str, path: str) -> CheckAfter:
        """Give the last check that covered a file after a step, in that step's family of runs.

        Tests that failed stand until tests run again, whatever a linter or a build says later.
        """
        last = None
        for action, verbs in self._covering(self._graph[step_id], path):
            found = CheckAfter(check_of(action.node) or "unknown", action.node.id)
            last = last or found
            if "test" in verbs and not _stopped_before_tests(action, verbs):
                still_fail = found.check == "failed" and last.check != "failed"
                return (found if still_fail else last)._replace(is_tested=True)
        return last or CheckAfter()

    def family(self, run: str) -> list[str]:
        """List the run that a person started, and then its sub-agents. `run` is one of them."""
        return with_descendants(top_run(self._graph, run), self._sub_agents)

    def _covering(self, step: Node, path: str) -> Iterator[tuple[Action, set[Verb]]]:
        """Give the checks of a file from this step on, newest first, with what each did to it."""
        moment = self._graph.moment
        since = moment(step.id)
        for check in takewhile(lambda check: moment(check.id) >= since, self._checks(step.run)):
            if check.id not in self._read:
                self._read[check.id] = self._actions.of(check)
            effects = _checks_since_change(self._read[check.id], path)
            if verbs := {effect.verb for effect in effects if coverage(effect, path) == "likely"}:
                yield self._read[check.id], verbs

    def _checks(self, run: str) -> list[Node]:
        if run not in self._checks_by_run:
            checks = Selection(runs=self.family(run), checks=CHECK_OUTCOMES)
            self._checks_by_run[run] = list(self._graph.select(checks))
        return self._checks_by_run[run]

    @cached_property
    def _sub_agents(self) -> dict[str, list[str]]:
        return sub_agents(self._graph)


def _checks_since_change(action: Action, path: str) -> list[Effect]:
    """Give the checks of a command, without those that it ran before it changed the file."""
    if not any(effect.verb in CHECKS for effect in action.attempts):
        # Only its output showed that a task such as `make quick` is a check.
        return [Effect("test", (".",))]
    since = takewhile(lambda effect: path not in effect.changed_paths, reversed(action.attempts))
    return [effect for effect in since if effect.verb in CHECKS]


def _stopped_before_tests(action: Action, verbs: set[Verb]) -> bool:
    """Tell whether a command failed in its linter or its build, before any test could fail."""
    if check_of(action.node) != "failed" or verbs == {"test"}:
        return False
    return not signs.FAILED["test"].search(signs.scanned_part(action.output))
