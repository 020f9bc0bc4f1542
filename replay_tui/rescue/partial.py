"""The partial repair that a rescue keeps with its run when it ends without a whole one."""

from dataclasses import dataclass

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import count_of
from replay_tui.core.graph.naming import find_run
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.store import Store
from replay_tui.rescue.testing.results import Results

TOOL = "partial_repair"
"""That of the step whose output is the patch."""


@dataclass
class Candidate:
    """A change that may be worth keeping."""

    patch: str
    summary: str
    passing: int = 0
    is_rejected: bool = False

    @classmethod
    def tested(cls, patch: str, before: Results, after: Results) -> "Candidate":
        gained = len(after.passed - before.passed)
        more = count_of(gained, "more test passes", "more tests pass")
        lacking = next(after.shortfalls(before), None)
        summary = f"With it, {more}, and {lacking}." if lacking else "With it, every test passes."
        return cls(patch, summary, len(after.passed))


class Candidates:
    """The changes that made a failing test pass, by their patches."""

    def __init__(self) -> None:
        self._by_patch: dict[str, Candidate] = {}

    def add(self, candidate: Candidate) -> None:
        self._by_patch.setdefault(candidate.patch, candidate)

    def reject(self, patch: str) -> None:
        if (candidate := self._by_patch.get(patch)) and not candidate.is_rejected:
            candidate.is_rejected = True
            candidate.summary += " The critic did not approve it."

    def best(self) -> Candidate | None:
        """Give the latest with which most tests pass. One that the critic rejected comes last."""
        latest_first = reversed(self._by_patch.values())
        return max(
            latest_first, key=lambda each: (not each.is_rejected, each.passing), default=None
        )


def kept_patch(store: Store, name: str) -> str:
    """Read the partial repair that a run kept."""
    graph = store.graph()
    run = find_run(graph, name)
    step = next((node for node in graph.run_steps(run) if node.tool == TOOL), None)
    if step is None:
        raise InputError(f"The run {run[:8]} kept no partial repair.")
    with store.evidence() as evidence:
        patch = load_detail(evidence, step).output
    if patch is None:
        raise InputError(f"The partial repair of the run {run[:8]} is no longer in the evidence.")
    return patch
