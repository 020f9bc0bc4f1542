"""Runs in the groups of the run list: the whole project, and each day, branch or checkout."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, time
from typing import Literal

from replay_tui.core.base.times import DAY, day_name
from replay_tui.history.runs.summary import RunSummary, by_start

Grouping = Literal["day", "branch", "checkout"]
GROUPINGS: tuple[Grouping, ...] = ("day", "branch", "checkout")


@dataclass(frozen=True)
class Group:
    """A heading of the run list, with its runs, newest first.

    `id` stays the same while runs come and go. Only a day has `since` and `until`.
    """

    id: str
    kind: Literal["project", "day", "branch", "checkout", "rest"]
    title: str
    runs: tuple[RunSummary, ...] = ()
    since: datetime | None = None
    until: datetime | None = None

    @property
    def cost_usd(self) -> float | None:
        """Add up the costs of its runs. A run that went on past midnight counts whole."""
        costs = [run.cost_usd for run in self.runs if run.cost_usd is not None]
        return sum(costs) if costs else None


def group_runs(runs: Iterable[RunSummary], by: Grouping, title: str) -> list[Group]:
    """List the project's group, and then the others in the order of their newest runs.

    Runs that lack what they are grouped by come last, in a group of their own.
    """
    ordered = sorted(runs, key=by_start)[::-1]
    key_of, title_of_rest = _KEYS[by]
    members: dict[str, list[RunSummary]] = {}
    for run in ordered:
        members.setdefault(key_of(run), []).append(run)
    rest = members.pop("", None)
    groups = [Group("project", "project", title, tuple(ordered))]
    latest_year = ordered[0].started_at.year if ordered else 0
    for key, found in members.items():
        if by == "day":
            since = datetime.combine(found[0].started_at, time(), found[0].started_at.tzinfo)
            name = day_name(since) + ("" if since.year == latest_year else f", {since.year}")
            groups.append(Group(f"day:{key}", by, name, tuple(found), since, since + DAY))
        else:
            groups.append(Group(f"{by}:{key}", by, key, tuple(found)))
    if rest:
        groups.append(Group(f"{by}:", "rest", title_of_rest, tuple(rest)))
    return groups


def _day_of(run: RunSummary) -> str:
    return run.started_at.date().isoformat() if run.is_dated else ""


_KEYS: dict[Grouping, tuple[Callable[[RunSummary], str], str]] = {
    "day": (_day_of, "Time unknown"),
    "branch": (lambda run: run.branch, "No branch"),
    "checkout": (lambda run: run.checkout or run.folder, "No checkout"),
}
