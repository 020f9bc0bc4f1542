"""Choosing runs by words, branch, agent and time."""

import math
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape

from replay_tui.core.base.times import epoch_ms, parse_since, parse_until
from replay_tui.history.runs.activity import within
from replay_tui.history.runs.summary import RunSummary

_FILTERS = ("branch", "agent", "since", "until")


@dataclass(frozen=True)
class RunFilter:
    """A run must have all the words, and match one of the branches and one of the agents.

    Those are patterns such as `fix/*`. Case never matters. `until` is just after the span.
    """

    words: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def of(
        cls,
        since: datetime | str | None,
        until: datetime | str | None,
        branch: str | None,
        agent: str | None,
        now: datetime,
    ) -> "RunFilter":
        """Make a filter from the options of `runs` and `digest`."""
        return cls(
            branches=() if branch is None else (branch,),
            agents=() if agent is None else (f"*{agent}*",),
            since=None if since is None else parse_since(since, now),
            until=None if until is None else parse_until(until, now),
        )

    @property
    def has_span(self) -> bool:
        return bool(self.since or self.until)

    @cached_property
    def span(self) -> tuple[float, float]:
        """Give the span in milliseconds since 1970. An open end is infinite."""
        since = epoch_ms(self.since) if self.since else -math.inf
        return since, epoch_ms(self.until) if self.until else math.inf

    def admits(self, run: RunSummary) -> bool:
        """Tell whether the run matches. One without a time is in no span."""
        text = "\n".join((run.title, run.agent, *run.branches)).lower()
        return (
            all(word in text or run.id.lower().startswith(word) for word in self.words)
            and any(map(self.admits_branch, run.branches or ("",)))
            and self.admits_agent(run.agent)
            and (not self.has_span or bool(within(run.intervals, *self.span)))
        )

    def admits_agent(self, agent: str) -> bool:
        return _matches(agent, self.agents)

    def admits_branch(self, branch: str) -> bool:
        return _matches(branch, self.branches)


def parse_filter(text: str, now: datetime) -> RunFilter:
    """Read a filter as a person types it. A part of a branch's or an agent's name is enough."""
    words: list[str] = []
    values: dict[str, list[str]] = {name: [] for name in _FILTERS}
    for term in text.split():
        name, colon, value = term.partition(":")
        if not (colon and name in values):
            words.append(term.lower())
        elif value:
            values[name].append(value)
    return RunFilter(
        words=tuple(words),
        branches=tuple(f"*{escape(part)}*" for part in values["branch"]),
        agents=tuple(f"*{escape(part)}*" for part in values["agent"]),
        since=min((parse_since(value, now) for value in values["since"]), default=None),
        until=max((parse_until(value, now) for value in values["until"]), default=None),
    )


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(fnmatchcase(name.lower(), each.lower()) for each in patterns)
