"""A run in a few figures."""

from dataclasses import dataclass, field
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, dollars, short_number
from replay_tui.core.base.times import format_time, long_time, short_duration
from replay_tui.core.model.facts import Check
from replay_tui.core.model.records import Usage
from replay_tui.history.runs.activity import Interval


@dataclass(frozen=True)
class RunSummary:
    """A run's facts and counts. The counts include its sub-agents."""

    id: str
    title: str
    agent: str
    model: str
    folder: str
    parent: str
    is_fork: bool
    started_at: datetime
    duration_ms: int | None
    steps: int
    tool_calls: int
    failed: int
    tokens: int | None
    files_changed: tuple[str, ...]
    branch: str = ""
    """The last branch that it was on."""
    start_commit: str = ""
    usage: Usage | None = None
    """None where its responses were not recorded."""
    checkout: str = ""
    """The top folder of its clone or worktree."""
    is_elsewhere: bool = False
    """Whether it is about another repository."""
    last_check: Check | None = None
    """None if no check ran after its last edit."""
    cost_usd: float | None = None
    """An estimate at list prices. None, never 0, where no response has a known price."""
    unpriced_tokens: int = 0
    """The tokens that `cost_usd` leaves out, since their model has no known price."""
    active_ms: int | None = None
    """Its duration without the pauses."""
    ended_at: datetime | None = None
    is_dated: bool = True
    """Whether it recorded when it ran. If not, `started_at` is the time of its import."""
    lines_added: int = 0
    """Summed over its edits to the project's files, so a line written twice counts twice."""
    lines_removed: int = 0
    branches: tuple[str, ...] = ()
    """Every branch on which it worked."""
    resume: str | None = None
    """A line for a shell that continues it in its agent."""
    commits: tuple[str, ...] | None = None
    """The commits that it is linked to, oldest first. None where they were not looked for."""
    intervals: tuple[Interval, ...] = field(default=(), repr=False)
    """When it was active. This is not public."""

    @property
    def relation(self) -> str:
        """Say in a word how it is related to its parent."""
        return "fork" if self.is_fork else "sub-agent" if self.parent else ""

    @property
    def lines_changed(self) -> str:
        """Word its lines as `+84 −12`, or as nothing if it changed none."""
        is_changed = self.lines_added or self.lines_removed
        return f"+{self.lines_added:,} −{self.lines_removed:,}" if is_changed else ""

    def facts(self) -> list[str]:
        """List its figures for a person to read. What the transcript does not say is left out."""
        from_cache = self.usage.cache_read if self.usage else 0
        facts = (
            "about another repository" if self.is_elsewhere else "",
            self.agent,
            long_time(self.started_at) if self.is_dated else "",
            short_duration(self.active_ms) if self.active_ms else "",
            count_of(self.steps, "step"),
            f"{self.failed:,} failed" if self.failed else "",
            "last check failed" if self.last_check == "failed" else "",
            f"{short_number(self.tokens)} tokens" if self.tokens else "",
            f"{short_number(from_cache)} more from the cache" if from_cache else "",
            dollars(self.cost_usd),
            f"{count_of(len(self.files_changed), 'file')} changed" if self.files_changed else "",
        )
        return [fact for fact in facts if fact]

    def to_json(self) -> Json:
        fields = {name: value for name, value in vars(self).items() if name != "intervals"}
        return fields | {
            "parent": self.parent or None,
            "checkout": self.checkout or None,
            "branch": self.branch or None,
            "branches": list(self.branches),
            "commits": None if self.commits is None else list(self.commits),
            "start_commit": self.start_commit or None,
            "usage": self.usage and self.usage.to_json(),
            "started_at": format_time(self.started_at),
            "ended_at": self.ended_at and format_time(self.ended_at),
            "files_changed": list(self.files_changed),
        }


def by_start(run: RunSummary) -> tuple[bool, datetime]:
    """Give the key that sorts runs oldest first, after those that recorded no time."""
    return run.is_dated, run.started_at
