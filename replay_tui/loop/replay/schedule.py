"""The moments at which a replay runs the analyzers."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil, floor

from replay_tui.core.base import limits
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.times import DAY, format_time, parse_duration
from replay_tui.core.graph.graph import Graph
from replay_tui.loop.history import LoopHistory, Tick
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.timeline import Moment, Timeline


@dataclass(frozen=True)
class Schedule:
    since: datetime
    until: datetime
    steps: list[tuple[Tick, Moment]]


def plan(
    request: ReplayRequest,
    history: LoopHistory,
    graph: Graph,
    timeline: Timeline,
    now: datetime,
    *,
    has_guards: bool,
) -> Schedule:
    """Choose the moments to evaluate: at regular times, at the recorded passes, or both."""
    since, until = _span(request, history, timeline, now, has_guards)
    if since > until:
        raise InputError(f"The replay starts at {format_time(since)}, after its end.")
    passes = [recorded for recorded in history.passes if since <= recorded.tick.at <= until]
    if request.step == "per-pass":
        times = []
    elif request.step != "auto":
        times, passes = _regular(since, until, parse_duration(request.step)), []
    elif passes and passes[0] is history.passes[0]:
        times = _regular(since, passes[0].tick.at, DAY)[:-1]
    else:
        has_begun = bool(history.passes) and history.passes[0].tick.at < since
        times = [] if has_begun and passes else _regular(since, until, DAY)
    _check_limit(len(times) + len(passes))
    steps = [(Tick(time), Moment(time, timeline.size)) for time in times]
    steps += [(p.tick, Moment(p.tick.at, _horizon(history.last_seen_by(p), graph))) for p in passes]
    return Schedule(since, until, steps)


def _span(
    request: ReplayRequest,
    history: LoopHistory,
    timeline: Timeline,
    now: datetime,
    has_guards: bool,
) -> tuple[datetime, datetime]:
    """Give the start and the end of the replay."""
    if request.window:
        until = request.until or now
        return until - parse_duration(request.window), until
    if request.since:
        return request.since, request.until or now
    # By default a replay ends at the last step or pass, so it gives the same report on a later day.
    pass_times = [recorded.tick.at for recorded in history.passes]
    limit = request.until or now
    known = [time for time in (*timeline.times(), *pass_times) if time <= limit] or [limit]
    since = min(known)
    if pass_times and pass_times[0] <= limit and request.step in ("auto", "per-pass"):
        # Daily steps then fall at the hour of the first pass.
        days_before = (pass_times[0] - since) / DAY
        if has_guards:
            # A guard is tried on every call, so the span must cover the whole history.
            since = pass_times[0] - ceil(days_before) * DAY
        else:
            since = pass_times[0] - floor(days_before) * DAY
            known = [time for time in pass_times if time <= limit]
    return since, request.until or max(known)


def _regular(since: datetime, until: datetime, interval: timedelta) -> list[datetime]:
    """List the times from `since` to `until` at this interval, with both ends included."""
    # Rounded up, so that the last step may be a short one.
    count = -((since - until) // interval)
    _check_limit(count + 1)
    return [since + index * interval for index in range(count)] + [until]


def _check_limit(steps: int) -> None:
    if steps > limits.REPLAY_STEPS:
        raise InputError(
            f"This replay has {steps:,} steps, and the limit of steps in one loop replay is "
            f"{limits.REPLAY_STEPS:,}. Give a shorter window or a longer step."
        )


def _horizon(last: str | None, graph: Graph) -> int:
    """Count the nodes recorded up to and including `last`."""
    if last is None:
        return 0
    return graph.position(last) + 1 if last in graph else graph.counts.nodes
