"""Examining a run as it grows, without reading its earlier steps again.

A replay looks at an unfinished run at each of its steps. Steps of no run count as one run, which
lasts as long as the history, so starting afresh each time would be quadratic.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Protocol, TypeVar

from replay_tui.core.model.nodes import Node
from replay_tui.loop.timeline import Moment, RunTimeline

View = TypeVar("View", contravariant=True)
Found = TypeVar("Found", covariant=True)


class Scanner(Protocol[View, Found]):
    def scan(self, view: View, run: Sequence[Node], start: int) -> Iterable[Found]:
        """Read the steps from index `start` on, and give all that was found in the run so far."""


@dataclass(frozen=True)
class Incremental(Generic[View, Found]):
    """An `examine` for `PrefixView.over_runs` that keeps one scanner for each unfinished run."""

    new_scanner: Callable[[], Scanner[View, Found]]

    def __call__(self, view: View, run: Sequence[Node]) -> Iterable[Found]:
        return self.new_scanner().scan(view, run, 0)


class RunScan(Generic[View, Found]):
    """The progress of one `examine` through one run, from one moment of a replay to the next."""

    _scanner: Scanner[View, Found] | None
    _steps: list[Node]
    _settled: int
    """How many of `_steps` can no longer change."""

    def __init__(
        self, run: RunTimeline, examine: Callable[[View, Sequence[Node]], Iterable[Found]]
    ) -> None:
        self._run, self._examine = run, examine
        self._restart()

    def advance(self, view: View, moment: Moment) -> tuple[datetime, list[Found]]:
        """Give the time of the run's latest step at this moment, and all that is found in it."""
        new = self._steps_added_by(moment)
        if new is None:
            self._restart()
            new = self._run.steps_at(moment)
        start = len(self._steps)
        self._steps += new
        self._settled = self._run.count_settled(moment)
        latest = self._run.latest_time_at(moment)
        if not self._steps:
            return latest, []
        if self._scanner is None:
            return latest, list(self._examine(view, list(self._steps)))
        return latest, list(self._scanner.scan(view, self._steps, start))

    def _steps_added_by(self, moment: Moment) -> list[Node] | None:
        """List the new steps, or give None if those already read look different at this moment."""
        if self._run.count_settled(moment) < self._settled:
            return None
        before, now = self._steps[self._settled :], self._run.steps_at(moment, self._settled)
        return now[len(before) :] if now[: len(before)] == before else None

    def _restart(self) -> None:
        examine = self._examine
        self._scanner = examine.new_scanner() if isinstance(examine, Incremental) else None
        self._steps = []
        self._settled = 0
