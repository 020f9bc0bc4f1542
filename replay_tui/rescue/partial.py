"""Partial repairs. A rescue that ends without a whole repair keeps the best one with its run."""

from dataclasses import dataclass

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import count_of
from replay_tui.core.graph.naming import find_run
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.store import Store
from replay_tui.rescue.testing.results import Results

TOOL = "partial_repair"
"""The tool's name on the step whose output is the patch."""


@dataclass
class PartialRepair:
    """A change that may be worth keeping."""

    patch: str
    summary: str
    passing: int = 0
    is_rejected: bool = False

    @classmethod
    def tested(cls, patch: str, before: Results, after: Results) -> "PartialRepair":
        gained = len(after.passed - before.passed)
        more = count_of(gained, "more test passes", "more tests pass")
        lacking = next(after.shortfalls(before), None)
        summary = f"With it, {more}, and {lacking}." if lacking else "With it, every test passes."
        return cls(patch, summary, len(after.passed))


class PartialRepairs:
    """The changes that made a failing test pass, by their patches."""

    def __init__(self) -> None:
        self._by_patch: dict[str, PartialRepair] = {}

    def add(self, repair: PartialRepair) -> None:
        self._by_patch.setdefault(repair.patch, repair)

    def reject(self, patch: str) -> None:
        if (repair := self._by_patch.get(patch)) and not repair.is_rejected:
            repair.is_rejected = True
            repair.summary += " The critic did not approve it."

    def best(self) -> PartialRepair | None:
        """Give the repair with which most tests pass, and of those the latest.

        One that the critic rejected is chosen only if there is no other.
        """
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
