"""All that an analyzer can see: the history as it stood at one moment, with no way to write."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import NoReturn, TypeVar

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import Detail, load_details
from replay_tui.loop.scanning import RunScan
from replay_tui.loop.timeline import Moment, Timeline

T = TypeVar("T")


class MissingEvidence(Exception):
    """An analyzer needs a body that the evidence store does not have."""


class PrefixView:
    """The history as it stood at one moment.

    It hides every step created after `now` and, at a recorded pass, those imported since. Steps
    come oldest first, and `after` is exclusive.
    """

    __slots__ = ("__decided_at", "__moment", "__timeline")
    __timeline: Timeline
    __moment: Moment
    __decided_at: Callable[[str], datetime | None]

    def __init__(
        self, timeline: Timeline, moment: Moment, decided_at: Callable[[str], datetime | None]
    ) -> None:
        for name, value in (("timeline", timeline), ("moment", moment), ("decided_at", decided_at)):
            object.__setattr__(self, f"_PrefixView__{name}", value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A PrefixView cannot be written to.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("A PrefixView cannot be written to.")

    @property
    def now(self) -> datetime:
        return self.__moment.now

    def steps(self, after: datetime | None = None, *, tool: str | None = None) -> list[Node]:
        if tool is None:
            return self.__timeline.nodes_at(self.__moment, "type", "step", after)
        return self.__timeline.nodes_at(self.__moment, "tool", tool, after)

    def failures(self, after: datetime | None = None) -> list[Node]:
        """List the calls that failed, and those whose check failed."""
        return self.__timeline.map_failures(self.__moment, _itself, after)

    def map_failures(self, describe: Callable[[Node], T | None], after: datetime) -> list[T]:
        """List what `describe` gives for each failure, leaving out each None.

        It must depend on the step alone: a replay calls it once for a step, not at every moment.
        """
        return self.__timeline.map_failures(self.__moment, describe, after)

    def fixes(self, after: datetime | None = None) -> list[Node]:
        return self.__timeline.nodes_at(self.__moment, "type", "fix", after)

    def node(self, node_id: str) -> Node | None:
        return self.__timeline.node_at(self.__moment, node_id)

    def decided_at(self, key: str) -> datetime | None:
        """Give the time at which a person last decided a finding of this analyzer with this key."""
        return self.__decided_at(key)

    def detail(self, step: Node) -> Detail:
        """Load the step's command, edits and output. If they are missing, the analyzer fails."""
        seen = self.node(step.id)
        detail = self.__timeline.detail_of(seen) if seen else None
        if detail is None or detail.is_missing:
            raise MissingEvidence(step.id)
        return detail

    def edits(self, steps: Sequence[Node]) -> list[list[Edit]]:
        """Load the edits that each step asked for, far more quickly than `detail` does.

        They come without the files' earlier contents. If any is missing, the analyzer fails.
        """
        return [list(detail.edits) for detail in self.inputs(steps)]

    def inputs(self, steps: Sequence[Node], with_outputs: bool = False) -> list[Detail]:
        """Load many steps' details at once, without the files before their edits."""
        seen = []
        for step in steps:
            if (node := self.node(step.id)) is None:
                raise MissingEvidence(step.id)
            seen.append(node)
        details = load_details(self.__timeline.evidence, seen, with_outputs)
        for step, detail in zip(seen, details, strict=True):
            if detail.is_missing:
                raise MissingEvidence(step.id)
        return details

    def over_runs(
        self, examine: Callable[["PrefixView", Sequence[Node]], Iterable[T]], after: datetime
    ) -> list[T]:
        """List all that `examine` finds in the runs that were going on after `after`.

        It gets one run's steps in recorded order and must depend on those alone: a replay asks
        again and again, and is answered from memory. Steps of no run count as one run.
        """
        now, horizon = self.__moment
        answers, scans = self.__timeline.memo.setdefault(examine, ({}, {}))
        found: list[T] = []
        for run in self.__timeline.runs.values():
            if run.start > now or run.end.now <= after:
                continue
            # Once all of a run is in view, it looks the same from every later moment.
            seen_at = Moment(min(now, run.end.now), min(horizon, run.end.horizon))
            if (run, seen_at) not in answers:
                scan = scans.pop(run, None) or RunScan(run, examine)
                answers[run, seen_at] = scan.advance(self, seen_at)
                if seen_at != run.end:
                    scans[run] = scan
            latest, in_run = answers[run, seen_at]
            if latest > after:
                found += in_run
        return found


def _itself(step: Node) -> Node:
    return step
