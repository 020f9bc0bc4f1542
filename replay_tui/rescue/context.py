"""What an attempt works with. Both the rescue and the agent run tests and reviews through it."""

from dataclasses import dataclass, field

from langchain_core.language_models import BaseChatModel

from replay_tui.rescue import critic, prompts
from replay_tui.rescue.files.guards import Guards
from replay_tui.rescue.files.workspace import Workspace, changed_paths, git_patch, restore
from replay_tui.rescue.journal import Journal
from replay_tui.rescue.partial import PartialRepair, PartialRepairs
from replay_tui.rescue.testing.results import Results
from replay_tui.rescue.testing.suite import Suite
from replay_tui.rescue.waiting import Deadline


@dataclass
class RepairContext:
    workspace: Workspace
    guards: Guards
    suite: Suite
    journal: Journal
    deadline: Deadline
    before: Results
    model: BaseChatModel
    critic_model: BaseChatModel
    plan: list[str] = field(default_factory=list)
    partial_repairs: PartialRepairs = field(default_factory=PartialRepairs)
    _unhelpful_diffs: set[str] = field(default_factory=set)

    def test(self) -> tuple[Results, list[str]]:
        """Run the tests on the change as it stands. Give the results, and how they fall short."""
        restore(self.workspace)
        results = self.suite.run(self.deadline.left)
        restore(self.workspace)
        rewritten = results.rewritten - self.before.rewritten - set(changed_paths(self.workspace))
        shortfalls = list(results.shortfalls(self.before))
        shortfalls += [
            f"running the tests changed {p}"
            for p in sorted(rewritten)
            if self.guards.is_protected_test(p)
        ]
        if changed_paths(self.workspace) and results.passed - self.before.passed:
            self.partial_repairs.add(
                PartialRepair.tested(git_patch(self.workspace), self.before, results)
            )
        else:
            self._unhelpful_diffs.add(self.workspace.diff())
        return results, shortfalls[:20]

    def partial_repair(self) -> PartialRepair | None:
        """Give the best change that made a failing test pass, or else one that is yet untested."""
        if changed_paths(self.workspace) and self.workspace.diff() not in self._unhelpful_diffs:
            self.partial_repairs.add(PartialRepair(git_patch(self.workspace), "It was not tested."))
        return self.partial_repairs.best()

    def review(self, patch: str) -> critic.CriticVerdict:
        """Ask the critic about a patch, and record what that cost."""
        verdict = critic.review(
            self.critic_model, patch, prompts.failure_report(self.before), self.deadline
        )
        self.journal.note_response("", verdict.tokens)
        return verdict
