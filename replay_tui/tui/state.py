"""All that the screens draw, as read from the project at one moment."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from replay_tui.api.errors import ReplayError
from replay_tui.api.project import Project, StoreVersion
from replay_tui.api.results.impact import Triage
from replay_tui.api.results.loop import AnalyzerInfo, Finding, FindingCost, JudgedFinding
from replay_tui.api.results.memory import Event
from replay_tui.api.snapshot import Snapshot
from replay_tui.sample import is_sample, sample_candidate


@dataclass(frozen=True, eq=False)
class State:
    """A snapshot of the history, and what the ledger and the policy say about it.

    Each of the three can be unreadable without the others, and so has an error of its own.
    """

    name: str
    is_sample: bool
    sample_candidate: Path | None
    version: StoreVersion
    snapshot: Snapshot
    triage: dict[str, Triage] = field(default_factory=dict)
    """By fix, oldest first. Grading is slow, so a new state starts with the old one's lists."""
    queue: Sequence[Finding] = ()
    decided: Sequence[JudgedFinding] = ()
    costs: dict[str, FindingCost] = field(default_factory=dict)
    """By the id of a finding that waits or is decided."""
    last_adoption: Event | None = None
    analyzers: Sequence[AnalyzerInfo] = ()
    error: str = ""
    ledger_error: str = ""
    policy_error: str = ""

    @property
    def is_grading(self) -> bool:
        return len(self.triage) < self.snapshot.counts.fixes and not self.ledger_error

    def with_triage(self, lists: Iterable[Triage]) -> "State":
        """Add fixes' lists, leaving out any that names a node which the snapshot lacks."""
        by_fix = self.triage | {each.fix.id: each for each in filter(self.snapshot.holds, lists)}
        in_order = (fix.id for fix in self.snapshot.fixes())
        return replace(self, triage={i: by_fix[i] for i in in_order if i in by_fix})


Preparation = Callable[[Snapshot], None]
"""Computes, off the UI thread, the parts of a snapshot that a screen is about to need."""


def read_state(project: Project, earlier: Iterable[Triage] = ()) -> State:
    """Read the project from disk. The `earlier` lists keep their grades, with today's verdicts."""

    def briefly(error: ReplayError) -> str:
        return error.message.replace(f"{project.root}{os.sep}", "")

    root = project.root
    identity = root.name, is_sample(root), sample_candidate(root), project.version()
    try:
        state = State(*identity, project.snapshot())
        state.snapshot.load()
    except ReplayError as error:
        return State(*identity, project.empty_snapshot(), error=briefly(error))
    loop = project.loop
    try:
        state = replace(state, analyzers=loop.analyzers())
    except ReplayError as error:
        state = replace(state, policy_error=briefly(error))
    try:
        state = replace(
            state, queue=loop.queue(), decided=loop.decided(), last_adoption=loop.last_adoption()
        )
        state = replace(state, costs=loop.costs([*state.queue, *state.decided]))
        return state.with_triage(state.snapshot.with_current_verdicts(list(earlier)))
    except ReplayError as error:
        return replace(state, ledger_error=briefly(error))
