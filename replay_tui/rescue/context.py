"""What a rescue works with, and the test run and review that both it and the agent ask for."""

from dataclasses import dataclass, field

from langchain_core.language_models import BaseChatModel

from replay_tui.rescue import critic, prompts
from replay_tui.rescue.files.guards import Guards
from replay_tui.rescue.files.workspace import Workspace, changed_paths, restore
from replay_tui.rescue.journal import Journal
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
    plan: list[str] = field(default_factory=list)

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
        return results, shortfalls[:20]

    def review(self, patch: str) -> critic.CriticVerdict:
        """Ask the critic about a patch, and record what that cost."""
        opinion = critic.review(
            self.model, patch, prompts.failure_report(self.before), self.deadline
        )
        self.journal.note_response("", opinion.tokens)
        return opinion
