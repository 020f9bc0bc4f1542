"""Usage and cost of some runs over a span of time: in total, and in groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import DAY, EPOCH
from replay_tui.core.graph.runs import prompt_of, starting_call
from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence import StoredResponse
from replay_tui.history.runs import activity, prices
from replay_tui.history.runs.filter import RunFilter
from replay_tui.history.runs.prices import Charge
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.history.runs.summary import RunSummary, by_start

SPENDING_GROUPINGS = ("day", "branch", "agent", "model", "checkout", "prompt")
_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Total:
    """What some runs used, with each response counted once."""

    runs: tuple[str, ...]
    """Their ids. A sub-agent or a fork counts as the run that it came from."""
    usage: Usage | None
    cost_usd: float | None
    """An estimate at list prices. None, never 0, where no response has a price."""
    unpriced_tokens: int
    """The tokens that `cost_usd` leaves out, since `unpriced_models` have no known price."""
    unpriced_models: tuple[str, ...]
    runs_without_usage: int
    """How many of the runs recorded no responses, so that `cost_usd` leaves them out too."""

    def to_json(self) -> Json:
        return vars(self) | {
            "runs": len(self.runs),
            "usage": self.usage and self.usage.to_json(),
            "unpriced_models": list(self.unpriced_models),
        }


@dataclass(frozen=True)
class Spending:
    """The runs that were chosen, oldest first, and what they used within the span."""

    runs: list[RunSummary]
    total: Total
    active_ms: int
    """The sum of the runs' active times within the span."""
    by: str | None
    groups: dict[str, Total]
    """By name, which is empty if it is not known. Days are in order, and others costliest first."""

    def to_json(self) -> Json:
        total = self.total.to_json() | {"active_ms": self.active_ms}
        if self.by is None:
            return {"runs": [run.to_json() for run in self.runs], "total": total}
        groups = [
            {"key": name or None, self.by: name or None} | group.to_json()
            for name, group in self.groups.items()
        ]
        return {"by": self.by, "groups": groups, "total": total}


def spending(
    summaries: RunSummaries, wanted: RunFilter, by: str | None, of_runs: Iterable[str] | None
) -> Spending:
    """Add up the runs that a filter admits, among `of_runs` and their families or among all."""
    if by is not None and by not in SPENDING_GROUPINGS:
        raise InputError(f"Runs are grouped by {', '.join(SPENDING_GROUPINGS)}, not by {by!r}.")
    if of_runs is None:
        candidates = summaries.oldest_first()
    else:
        members = dict.fromkeys(each for run in of_runs for each in summaries.family(run))
        candidates = sorted(map(summaries.of, members), key=by_start)
    return _Tally(summaries, {run.id: run for run in candidates}, wanted).spending(by)


class _Tally:
    """Adds up those of the candidates, and of their responses, that a filter admits."""

    def __init__(
        self, summaries: RunSummaries, candidates: dict[str, RunSummary], wanted: RunFilter
    ) -> None:
        self._summaries, self._candidates, self._wanted = summaries, candidates, wanted
        self._charges = self._admitted(summaries.charges(candidates))
        charged = _runs_of(self._charges)
        charged.update([self._top(run) for run in charged])
        self._runs = [run for run in candidates.values() if run.id in charged or wanted.admits(run)]

    def spending(self, by: str | None) -> Spending:
        tops = [run for run in self._runs if self._top(run.id) == run.id]
        intervals = (activity.within(run.intervals, *self._wanted.span) for run in tops)
        total = self._total(self._charges, [run.id for run in tops])
        groups = self._groups(by, tops) if by else {}
        return Spending(self._runs, total, sum(map(activity.length_of, intervals)), by, groups)

    def _admitted(self, charges: list[Charge]) -> list[Charge]:
        wanted, runs = self._wanted, self._candidates
        if wanted.has_span:
            since, until = wanted.span
            charges = [c for c in charges if (at := self._time(c.response)) and since <= at < until]
        if wanted.branches:
            admits = cache(wanted.admits_branch)
            charges = [charge for charge in charges if admits(self._branch(charge.response))]
        if wanted.agents:
            ids = {run for run in runs if wanted.admits_agent(runs[run].agent)}
            charges = [charge for charge in charges if charge.response.run in ids]
        return charges

    def _groups(self, by: str, tops: list[RunSummary]) -> dict[str, Total]:
        name_of = self._namer(by)
        charges: dict[str, list[Charge]] = defaultdict(list)
        for charge in self._charges:
            charges[name_of(charge.response)].append(charge)
        charged = set(map(self._top, _runs_of(self._charges)))
        uncharged: dict[str, list[str]] = defaultdict(list)
        for run in tops:
            if run.id not in charged and by != "prompt":
                uncharged[self._first_day(run) if by == "day" else getattr(run, by)].append(run.id)
        names = sorted({*charges, *uncharged})
        groups = {name: self._total(charges[name], uncharged[name]) for name in names}
        if by != "day":
            names.sort(key=lambda name: -(groups[name].cost_usd or 0))
        return {name: groups[name] for name in names}

    def _total(self, charges: list[Charge], more_runs: list[str]) -> Total:
        ids = {*more_runs, *map(self._top, _runs_of(charges))}
        runs = [run for run in self._runs if run.id in ids]
        unpriced = [response for response, cost in charges if not cost and response.all_tokens]
        return Total(
            runs=tuple(run.id for run in runs),
            usage=prices.usage_of(charges),
            cost_usd=prices.cost_of(charges),
            unpriced_tokens=sum(response.all_tokens for response in unpriced),
            unpriced_models=tuple(sorted({response.model for response in unpriced} - {""})),
            runs_without_usage=sum(run.usage is None for run in runs),
        )

    def _namer(self, by: str) -> Callable[[StoredResponse], str]:
        """Make the function that names the group of a response."""
        runs, prompt_behind = self._candidates, cache(self._prompt_behind)
        namers: dict[str, Callable[[StoredResponse], str]] = {
            "day": lambda response: _day(at // _DAY_MS) if (at := self._time(response)) else "",
            "branch": self._branch,
            "agent": lambda response: runs[response.run].agent,
            "model": lambda response: response.model,
            "checkout": lambda response: runs[response.run].checkout,
            "prompt": lambda response: prompt_behind(response.run) or response.prompt,
        }
        return namers[by]

    def _time(self, response: StoredResponse) -> int | None:
        """Give a response's time, or else the start of its run, if either is known."""
        if response.at_ms is None and (intervals := self._candidates[response.run].intervals):
            return intervals[0][0]
        return response.at_ms

    def _branch(self, response: StoredResponse) -> str:
        candidates = self._candidates
        return (
            response.branch
            or candidates[response.run].branch
            or candidates[self._top(response.run)].branch
        )

    def _first_day(self, run: RunSummary) -> str:
        intervals = activity.within(run.intervals, *self._wanted.span)
        return _day(intervals[0][0] // _DAY_MS) if intervals else ""

    def _top(self, run: str) -> str:
        """Follow a run's parents for as long as they are among the candidates."""
        line = [run]
        while (parent := self._candidates[line[-1]].parent) in self._candidates:
            if parent in line:
                return min(line[line.index(parent) :])
            line.append(parent)
        return line[-1]

    def _prompt_behind(self, run: str) -> str:
        """Find the person's prompt that led to a sub-agent. Any other run gives nothing."""
        graph, summary = self._summaries.graph, self._candidates[run]
        call = None if summary.is_fork or self._top(run) == run else starting_call(graph, run)
        if call is None:
            return ""
        if outer := self._prompt_behind(summary.parent):
            return outer
        prompt = prompt_of(graph, graph[call])
        return prompt.id if prompt else ""


def _runs_of(charges: list[Charge]) -> set[str]:
    return {charge.response.run for charge in charges}


@cache
def _day(number: int) -> str:
    return (EPOCH + number * DAY).date().isoformat()
