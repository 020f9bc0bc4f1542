"""The digest: what some runs did, by branch, what they cost, and what needs a look."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from replay_tui.core.base import markdown
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of, dollars, short_number
from replay_tui.core.base.times import (
    DAY,
    EPOCH,
    format_time,
    short_date,
    short_duration,
)
from replay_tui.history.attention import Concern
from replay_tui.history.runs.filter import RunFilter
from replay_tui.history.runs.spending import Spending, Total, spending
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.history.runs.summary import RunSummary

_MOST_TITLES = 3
_MOST_BRANCHES_IN_MARKDOWN = 15


@dataclass(frozen=True)
class BranchWork:
    """The runs that worked on a branch, costliest first, and what they spent on it."""

    branch: str
    runs: tuple[RunSummary, ...]
    total: Total

    @property
    def name(self) -> str:
        return self.branch or "No branch"

    @property
    def titles(self) -> list[str]:
        """Say what was done, by the titles of the costliest runs."""
        return list(dict.fromkeys(run.title for run in self.runs))[:_MOST_TITLES]

    def to_json(self) -> Json:
        work = [{"id": run.id, "title": run.title} for run in self.runs]
        return {"branch": self.branch or None} | self.total.to_json() | {"work": work}


@dataclass(frozen=True)
class Digest:
    """A summary of the time from `since` to just before `until`, or of some whole runs."""

    since: datetime | None
    until: datetime | None
    total: Total
    active_ms: int
    branches: tuple[BranchWork, ...]
    """Costliest first."""
    cost_by_day: dict[date, float]
    """From the first day with a cost to the last, with no day left out."""
    attention: tuple[Concern, ...]
    more_attention: int
    """How many more things need a look than `attention` holds."""
    notes: tuple[str, ...]
    """What the digest lacks, and how to get it."""

    @property
    def span(self) -> str:
        """Name the days that it covers."""
        last = self.until and self.until - timedelta(microseconds=1)
        if self.since and last:
            return " to ".join(dict.fromkeys(map(short_date, (self.since, last))))
        if self.since:
            return f"Since {short_date(self.since)}"
        return f"Up to {short_date(last)}" if last else "All time"

    def facts(self) -> list[str]:
        """List its totals for a person to read."""
        total = self.total
        facts = (
            count_of(len(total.runs), "run"),
            f"{short_duration(self.active_ms)} active" if self.active_ms else "",
            f"{dollars(total.cost_usd)} estimated" if total.cost_usd else "",
            f"{short_number(total.unpriced_tokens)} tokens with no price"
            if total.unpriced_tokens
            else "",
        )
        return list(filter(None, facts))

    def to_json(self) -> Json:
        return {
            "since": self.since and format_time(self.since),
            "until": self.until and format_time(self.until),
            "total": self.total.to_json() | {"active_ms": self.active_ms},
            "branches": [branch.to_json() for branch in self.branches],
            "attention": [concern.to_json() for concern in self.attention],
            "more_attention": self.more_attention,
            "notes": list(self.notes),
        }

    def to_markdown(self) -> str:
        return "\n".join(_markdown_lines(self)) + "\n"


class Week(NamedTuple):
    monday: datetime
    total: Total
    costliest_branch: str


def latest_weeks(summaries: RunSummaries, count: int) -> list[Week]:
    """Add up the last weeks, Monday to Sunday, in which any run was active. Newest first."""
    days = {
        EPOCH + timedelta(milliseconds=time) // DAY * DAY
        for run in summaries.oldest_first()
        for interval in run.intervals
        for time in interval
    }
    weeks = []
    for monday in sorted({day - day.weekday() * DAY for day in days}, reverse=True)[:count]:
        spent = spending(summaries, RunFilter(since=monday, until=monday + 7 * DAY), "branch", None)
        costliest = next(iter(spent.groups), "") if spent.total.cost_usd else ""
        weeks.append(Week(monday, spent.total, costliest))
    return weeks


def branch_work(by_branch: Spending) -> tuple[BranchWork, ...]:
    runs = sorted(by_branch.runs, key=lambda run: -(run.cost_usd or 0))
    return tuple(
        BranchWork(branch, tuple(run for run in runs if run.id in total.runs), total)
        for branch, total in by_branch.groups.items()
    )


def cost_by_day(by_day: Spending) -> dict[date, float]:
    costs = {
        date.fromisoformat(day): total.cost_usd
        for day, total in by_day.groups.items()
        if day and total.cost_usd
    }
    numbers = range(min(costs).toordinal(), max(costs).toordinal() + 1) if costs else ()
    return {day: costs.get(day, 0) for day in map(date.fromordinal, numbers)}


def _markdown_lines(digest: Digest) -> Iterator[str]:
    text = markdown.escaped
    yield f"# What the agents did: {digest.span}\n\n{' · '.join(digest.facts())}"
    if digest.attention:
        yield "\n## Needs a look\n"
        for each in digest.attention:
            yield f"- **{text(each.title, 100)}**: {text(each.reason)} ({markdown.code(each.step)})"
        if digest.more_attention:
            yield f"- and {digest.more_attention:,} more"
    if digest.branches:
        yield "\n## By branch\n\n| Branch | Runs | Cost | Work |\n|---|--:|--:|---|"
        for work in digest.branches[:_MOST_BRANCHES_IN_MARKDOWN]:
            titles = "; ".join(text(title, 80) for title in work.titles)
            cost = text(dollars(work.total.cost_usd))
            yield f"| {text(work.name)} | {len(work.runs):,} | {cost} | {titles} |"
        if rest := digest.branches[_MOST_BRANCHES_IN_MARKDOWN:]:
            cost = dollars(sum(work.total.cost_usd or 0 for work in rest) or None)
            yield f"| {count_of(len(rest), 'more branch', 'more branches')} | | {text(cost)} | |"
    for note in digest.notes:
        yield f"\n{note}"
