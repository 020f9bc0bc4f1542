"""A rescue from start to end: test, then attempts that are measured and reviewed, then a commit."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.execution.settings import EnvironmentSettings
from replay_tui.rescue import baseline, partial, prompts
from replay_tui.rescue.agent import run_agent
from replay_tui.rescue.context import RepairContext
from replay_tui.rescue.files.guards import Guards, is_secret
from replay_tui.rescue.files.workspace import Workspace, restore, stage
from replay_tui.rescue.files.worktree import Worktree
from replay_tui.rescue.journal import Journal
from replay_tui.rescue.judging import judge_attempt
from replay_tui.rescue.models import CRITIC_RETRIES, chat_model
from replay_tui.rescue.outcome import Rescued, RescueOutcome
from replay_tui.rescue.replies import ModelFailed
from replay_tui.rescue.settings import Settings
from replay_tui.rescue.testing.results import Results, files_of
from replay_tui.rescue.testing.suite import Suite
from replay_tui.rescue.tools import Toolbox
from replay_tui.rescue.waiting import Deadline, OutOfTime


@dataclass(frozen=True)
class RepairSetup:
    """What a rescue is given by its caller."""

    project: Path
    settings: Settings
    environment: EnvironmentSettings
    store_folder: Path
    sandboxed: bool
    also_blocked: Sequence[str]
    """Paths that the agent may not write, beside those in the settings."""
    tools: Sequence[Any]
    """The user's own tools."""
    recall: Callable[[str], list[str]]
    """Describes, for the prompt, earlier cases that are like a failure."""


class Repair:
    """One rescue, in its own worktree."""

    def __init__(self, setup: RepairSetup, worktree: Worktree, journal: Journal) -> None:
        self._setup, self._worktree, self._journal = setup, worktree, journal
        self._deadline = Deadline(setup.settings.timeout)
        self._guards = Guards(worktree.folder, worktree.prefix, setup.settings, setup.also_blocked)
        self._files = worktree.files()
        hidden = self._hidden_from_tests()
        self._suite = Suite(
            setup.project, worktree, setup.settings, setup.environment, setup.sandboxed, hidden
        )
        self._before = Results("", None)
        self.audit: Json = {}
        """What memory is told of the failure, once it has been seen."""
        self.kept: partial.PartialRepair | None = None
        """The partial repair, once it has been recorded."""

    def run(self) -> Rescued:
        self._journal.say("prompt", "Repair the failing tests")
        suite, settings, started = self._suite, self._setup.settings, self._journal.now()
        before = baseline.run_baseline(suite, self._worktree, self._deadline)
        is_red = before.fault() is not None
        step = self._journal.record_tests(suite.command, started, before, failed=is_red)
        if not is_red:
            return self._end("already_green", f"No test fails: {len(before.passed)} passed.")
        if fault := baseline.environment_fault(
            before, suite, self._worktree, self._deadline, settings
        ):
            return self._end("environment_error", f"The tests cannot really run here: {fault}")
        if not before.failed:
            outcome: RescueOutcome = "not_fixed" if self._deadline.left > 0 else "limit_reached"
            cause = f"{before.fault()}. {one_line(before.output[-300:], 300)}"
            return self._end(outcome, f"There is no failing test to repair: {cause}")
        self._before = before
        self.audit = baseline.observation_of(before, step, suite.command, settings)
        return self._repair(self._context())

    def _hidden_from_tests(self) -> list[Path]:
        """List the secrets and the stores that the sandbox hides from the model's code."""
        project, folder = self._setup.project, self._worktree.folder
        secrets = filter(self._guards.is_blocked, filter(is_secret, self._files))
        return [
            *(folder / path for path in secrets),
            *(self._setup.store_folder, project / ".nooa", project / "secrets"),
            *project.glob(".env*"),
        ]

    def _repair(self, context: RepairContext) -> Rescued:
        """Make the attempts. However they end without a repair, the nearest to one is kept."""
        try:
            outcome, reason = self._attempts(context)
        except OutOfTime:
            limit = self._setup.settings.timeout
            outcome, reason = "limit_reached", f"The time limit of {limit:g} s was reached."
        except ModelFailed as error:
            outcome, reason = "model_error", f"The model failed: {error}"
        except KeyboardInterrupt:
            self._keep_partial_repair(context)
            raise
        if outcome == "fixed":
            return self._commit(context, reason)
        self._keep_partial_repair(context)
        result, kept = self._end(outcome, reason), self.kept
        if kept:
            return replace(result, partial_patch=kept.patch, partial_summary=kept.summary)
        return result

    def _keep_partial_repair(self, context: RepairContext) -> None:
        if kept := context.partial_repair():
            now = self._journal.now()
            self._journal.call(
                partial.TOOL, "other", now, kept.patch, failed=False, subject=kept.summary
            )
            self.kept = kept

    def _context(self) -> RepairContext:
        """Protect the tests that the first run found, and gather what the attempts work with."""
        setup, before, guards = self._setup, self._before, self._guards
        guards.with_doctests = {path for path in files_of(before.doctests) if path.endswith(".py")}
        tests = {*before.collected, *before.passed, *before.failed}
        doctests = {test for test in before.doctests if files_of([test]) <= guards.with_doctests}
        guards.test_files = files_of(tests - doctests)
        workspace = Workspace(self._worktree, guards)
        return RepairContext(
            workspace,
            guards,
            self._suite,
            self._journal,
            self._deadline,
            before,
            chat_model(setup.settings),
            chat_model(setup.settings, CRITIC_RETRIES),
        )

    def _attempts(self, context: RepairContext) -> tuple[RescueOutcome, str]:
        """Try until an attempt is approved. Give the outcome, and the reason for it."""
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
            fault, detail = judge_attempt(context)
            if fault is None:
                return "fixed", detail
            self._deadline.check()
            if not has_ended:
                fault += f", and the agent had used its {settings.agent_max_steps} steps"
            attempts.append(prompts.failed_attempt(number, fault, context.workspace.diff(), detail))
            restore(context.workspace, roll_back=True)
            self._journal.roll_back()
            self._journal.say("message", f"Attempt {number} was rolled back: {fault}.")
        return (
            "not_fixed" if has_ended else "limit_reached",
            f"No repair in {count_of(number, 'attempt')}. In the last, {fault}.",
        )

    def _commit(self, context: RepairContext, why: str) -> Rescued:
        failed, started = list(self._before.failed), self._journal.now()
        title = f"Repair {count_of(len(failed), 'failing test')}"
        stage(context.workspace)
        summary = self._worktree.commit("\n".join([title, "", why, "", *failed]))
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
