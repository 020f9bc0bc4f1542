"""Usage and cost of some runs over a span of time: in total, and in groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import DAY, EPOCH
from replay_tui.core.graph.runs import starting_call
from replay_tui.core.model.records import Usage
from replay_tui.history.runs import activity, prices
from replay_tui.history.runs.filter import RunFilter
from replay_tui.history.runs.prices import Charge
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.history.runs.summary import RunSummary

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
    """By name, which is empty if it is not known. Days are in order, and others dearest first."""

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
    if by is not None and by not in SPENDING_GROUPINGS:
        raise InputError(f"Runs are grouped by {', '.join(SPENDING_GROUPINGS)}, not by {by!r}.")
    if of_runs is None:
        candidates = summaries.oldest_first()
    else:
        members = dict.fromkeys(each for run in of_runs for each in summaries.family(run))
        candidates = sorted(map(summaries.of, members), key=lambda r: (r.is_dated, r.started_at))
    return _Tally(summaries, {run.id: run for run in candidates}, wanted).spending(by)


class _Tally:
    """Adds up those of the candidates, and of their responses, that a filter admits."""

    def __init__(
        self, summaries: RunSummaries, candidates: dict[str, RunSummary], wanted: RunFilter
    ) -> None:
        self._summaries, self._candidates, self._wanted = summaries, candidates, wanted
        self._charges = self._admitted(summaries.charges(candidates))
        charged = {charge.run for charge in self._charges}
        charged.update([self._top(run) for run in charged])
        self._runs = [run for run in candidates.values() if run.id in charged or wanted.admits(run)]

    def spending(self, by: str | None) -> Spending:
        tops = [run for run in self._runs if self._top(run.id) == run.id]
        spells = (activity.within(run.spells, *self._wanted.span) for run in tops)
        total = self._total(self._charges, [run.id for run in tops])
        groups = self._groups(by, tops) if by else {}
        return Spending(self._runs, total, sum(map(activity.length_of, spells)), by, groups)

    def _admitted(self, charges: list[Charge]) -> list[Charge]:
        wanted, runs = self._wanted, self._candidates
        if wanted.has_span:
            since, until = wanted.span
            charges = [c for c in charges if (at := self._time(c)) and since <= at < until]
        if wanted.branches:
            admits = cache(wanted.admits_branch)
            charges = [charge for charge in charges if admits(self._branch(charge))]
        if wanted.agents:
            ids = {run for run in runs if wanted.admits_agent(runs[run].agent)}
            charges = [charge for charge in charges if charge.run in ids]
        return charges

    def _groups(self, by: str, tops: list[RunSummary]) -> dict[str, Total]:
        name_of = self._namer(by)
        charges: dict[str, list[Charge]] = defaultdict(list)
        for charge in self._charges:
            charges[name_of(charge)].append(charge)
        charged = set(map(self._top, {charge.run for charge in self._charges}))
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
        ids = {*more_runs, *map(self._top, {charge.run for charge in charges})}
        runs = [run for run in self._runs if run.id in ids]
        unpriced = [charge for charge in charges if charge.all_tokens and not charge.cost]
        return Total(
            runs=tuple(run.id for run in runs),
            usage=prices.usage_of(charges),
            cost_usd=prices.cost_of(charges),
            unpriced_tokens=prices.unpriced_tokens_of(unpriced),
            unpriced_models=tuple(sorted({charge.model for charge in unpriced} - {""})),
            runs_without_usage=sum(run.usage is None for run in runs),
        )

    def _namer(self, by: str) -> Callable[[Charge], str]:
        """Make the function that names the group of a response."""
        runs, prompt_behind = self._candidates, cache(self._prompt_behind)
        namers: dict[str, Callable[[Charge], str]] = {
            "day": lambda charge: _day(at // _DAY_MS) if (at := self._time(charge)) else "",
            "branch": self._branch,
            "agent": lambda charge: runs[charge.run].agent,
            "model": lambda charge: charge.model,
            "checkout": lambda charge: runs[charge.run].checkout,
            "prompt": lambda charge: prompt_behind(charge.run) or charge.prompt,
        }
        return namers[by]

    def _time(self, charge: Charge) -> int | None:
        """Give a response's time, or else the start of its run, if either is known."""
        if charge.at_ms is None and (spells := self._candidates[charge.run].spells):
            return spells[0][0]
        return charge.at_ms

    def _branch(self, charge: Charge) -> str:
        candidates = self._candidates
        return (
            charge.branch
            or candidates[charge.run].branch
            or candidates[self._top(charge.run)].branch
        )

    def _first_day(self, run: RunSummary) -> str:
        spells = activity.within(run.spells, *self._wanted.span)
        return _day(spells[0][0] // _DAY_MS) if spells else ""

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
        steps = graph.run_step_ids(summary.parent)
        earlier = reversed(steps[: steps.index(call)])
        prompts = (step for step in earlier if graph[step].kind == "prompt")
        return self._prompt_behind(summary.parent) or next(prompts, "")


@cache
def _day(number: int) -> str:
    return (EPOCH + number * DAY).date().isoformat()
