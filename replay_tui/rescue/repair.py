"""A rescue from start to end: test, then attempts that are measured and reviewed, then a commit."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.git import paths_from
from replay_tui.rescue import prompts
from replay_tui.rescue.agent import run_agent
from replay_tui.rescue.context import RepairContext
from replay_tui.rescue.files.guards import Guards, is_secret
from replay_tui.rescue.files.workspace import Workspace, changed_paths, restore
from replay_tui.rescue.files.worktree import Worktree
from replay_tui.rescue.journal import Journal
from replay_tui.rescue.models import ModelFailed, chat_model
from replay_tui.rescue.outcome import Rescued, RescueOutcome
from replay_tui.rescue.settings import Settings
from replay_tui.rescue.testing.results import Results
from replay_tui.rescue.testing.suite import Suite
from replay_tui.rescue.tools import Toolbox
from replay_tui.rescue.waiting import Deadline, OutOfTime

_MOST_TESTS_IN_A_CHECK = 50


@dataclass(frozen=True)
class Setup:
    project: Path
    settings: Settings
    sandboxed: bool
    also_blocked: Sequence[str]
    tools: Sequence[Any]
    recall: Callable[[str], list[str]]


class Repair:
    def __init__(self, setup: Setup, worktree: Worktree, journal: Journal) -> None:
        self._setup, self._worktree, self._journal = setup, worktree, journal
        self._deadline = Deadline(setup.settings.timeout)
        self._guards = Guards(worktree.folder, worktree.prefix, setup.settings, setup.also_blocked)
        self._files = list(paths_from(worktree.folder, "ls-files"))
        hidden = [
            worktree.folder / p for p in self._files if is_secret(p) and self._guards.is_blocked(p)
        ]
        self._suite = Suite(setup.project, worktree, setup.settings, setup.sandboxed, hidden)
        self._before = Results("", None)
        self.audit: Json = {}
        """What memory is told of the failure, once it has been seen."""

    def run(self) -> Rescued:
        self._journal.say("prompt", "Repair the failing tests")
        before = self._test_before()
        if before.fault() is None:
            return self._end("already_green", f"No test fails: {len(before.passed)} passed.")
        if not before.failed:
            outcome: RescueOutcome = "not_fixed" if self._deadline.left > 0 else "limit_reached"
            cause = f"{before.fault()}. {one_line(before.output[-300:], 300)}"
            return self._end(outcome, f"There is no failing test to repair: {cause}")
        try:
            return self._attempts(self._context())
        except OutOfTime:
            return self._end(
                "limit_reached",
                f"The time limit of {self._setup.settings.timeout:g} s was reached.",
            )
        except ModelFailed as error:
            return self._end("model_error", f"The model failed: {error}")

    def _test_before(self) -> Results:
        """Run the tests before any change, and note for memory what fails."""
        started, suite = self._journal.now(), self._suite
        before = suite.run(self._deadline.left)
        if suite.redirect_imports(before):
            self._worktree.reset()
            before = suite.run(self._deadline.left)
        if strays := suite.stray_modules(before):
            raise InputError(
                f"The tests import {min(strays)} from the original folder, so a repair "
                f"in a worktree could not be measured."
            )
        self._worktree.reset()
        self._before = before
        step = self._record_tests(started, before, before.output, before.fault() is not None)
        if before.failed:
            case = {
                "tool": step.tool,
                "command": suite.command,
                "error": step.error,
                "files": sorted(_files_of(before.failed)),
            }
            summary = f"{count_of(len(before.failed), 'test')} failed: {step.error}"
            self.audit = {
                "summary": summary,
                "case": case,
                "check": self._check(),
                "trace_refs": [step.id],
            }
        return before

    def _record_tests(self, started: datetime, results: Results, output: str, failed: bool) -> Node:
        step_fields: Json = {"exit_code": results.exit_code, "command": self._suite.command}
        return self._journal.call(
            "run_tests", "command", started, output, failed=failed, **step_fields
        )

    def _check(self) -> Json:
        """Give the check that reproduces the failure. Only pytest itself is given tests by name."""
        command, before = self._suite.command, self._before
        if self._setup.settings.test_command or len(before.failed) > _MOST_TESTS_IN_A_CHECK:
            return {
                "command": command,
                "exit_code": 2 if before.uncollected else before.exit_code or 1,
            }
        return {
            "command": f"{command} {shlex.join(before.failed)}",
            "exit_code": 2 if before.uncollected else 1,
        }

    def _context(self) -> RepairContext:
        setup, before, guards = self._setup, self._before, self._guards
        guards.with_doctests = {path for path in _files_of(before.doctests) if path.endswith(".py")}
        tests = {*before.collected, *before.passed, *before.failed}
        doctests = {test for test in before.doctests if _files_of([test]) <= guards.with_doctests}
        guards.test_files = _files_of(tests - doctests)
        workspace = Workspace(self._worktree, guards)
        return RepairContext(
            workspace,
            guards,
            self._suite,
            self._journal,
            self._deadline,
            before,
            chat_model(setup.settings),
        )

    def _attempts(self, context: RepairContext) -> Rescued:
        settings, toolbox = self._setup.settings, Toolbox(context, self._setup.tools)
        files = [path for path in self._files if not is_secret(path)]
        files.sort(key=lambda path: not path.endswith(".py"))
        history, attempts = self._setup.recall(self.audit["summary"]), list[str]()
        for number in range(1, settings.max_iterations + 1):
            task = prompts.task(
                self._before, context.workspace, files, history, attempts, context.plan
            )
            self._journal.say("prompt", f"Attempt {number}. {task}")
            has_ended = run_agent(context, toolbox, settings, task)
            fault, detail = self._judge(context)
            if fault is None:
                return self._commit(context, detail)
            self._deadline.check()
            if not has_ended:
                fault += f", and the agent had used its {settings.agent_max_steps} steps"
            attempts.append(prompts.failed_attempt(number, fault, context.workspace.diff(), detail))
            restore(context.workspace, roll_back=True)
            self._journal.roll_back()
            self._journal.say("message", f"Attempt {number} was rolled back: {fault}.")
        return self._end(
            "not_fixed" if has_ended else "limit_reached",
            f"No repair in {count_of(number, 'attempt')}. In the last, {fault}.",
        )

    def _judge(self, context: RepairContext) -> tuple[str | None, str]:
        """Test and review an attempt. Give why it is no repair, or None, and the details."""
        if not changed_paths(context.workspace):
            return "no file was changed", ""
        started = self._journal.now()
        results, shortfalls = context.test()
        output = "\n".join([*shortfalls, results.output])
        self._record_tests(started, results, output, bool(shortfalls))
        if shortfalls:
            return "; ".join(shortfalls), prompts.failure_report(results)
        started, diff = self._journal.now(), context.workspace.diff()
        opinion = context.review(diff)
        verdict = "approved" if opinion.approved else "not approved"
        self._journal.call(
            "critic_review",
            "other",
            started,
            opinion.reason or verdict,
            failed=not opinion.approved,
            subject=verdict,
            arguments={"patch": diff},
        )
        return (
            None if opinion.approved else f"the critic did not approve: {opinion.reason}",
            opinion.reason,
        )

    def _commit(self, context: RepairContext, why: str) -> Rescued:
        failed, started = list(self._before.failed), self._journal.now()
        title = f"Repair {count_of(len(failed), 'failing test')}"
        restore(context.workspace)
        summary = self._worktree.commit(
            changed_paths(context.workspace), "\n".join([title, "", why, "", *failed])
        )
        self._journal.call(
            "commit",
            "command",
            started,
            summary,
            failed=False,
            command=f"git commit -am {shlex.quote(title)}",
        )
        return self._end("fixed", f"Every test passes on {self._worktree.branch}.", summary)

    def _end(self, outcome: RescueOutcome, reason: str, summary: str = "") -> Rescued:
        self._journal.say("message", reason)
        branch = self._worktree.branch if outcome == "fixed" else None
        return Rescued(
            outcome, reason, self._journal.run.id, tuple(self._before.failed), branch, summary
        )


def _files_of(tests: Iterable[str]) -> set[str]:
    return {test.partition("::")[0] for test in tests}
