"""When a run was active: its time, without the pauses."""

from collections.abc import Iterable

from replay_tui.core.base.times import epoch_ms
from replay_tui.core.model.nodes import Node

_PAUSE_MS = 5 * 60_000
# A command that seems to take longer than this was most likely waiting for permission.
_LONGEST_COMMAND_MS = 30 * 60_000

Interval = tuple[int, int]
"""A stretch of time without a pause: its first and its last millisecond since 1970."""


def intervals_of(steps: Iterable[Node]) -> list[Interval]:
    return joined(map(_interval_of, steps))


def joined(intervals: Iterable[Interval]) -> list[Interval]:
    """Put intervals in order, and join those with no pause between them."""
    found: list[Interval] = []
    for start, end in sorted(intervals):
        if found and start - found[-1][1] <= _PAUSE_MS:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def within(intervals: Iterable[Interval], since: float, until: float) -> list[Interval]:
    """Cut intervals down to the time from `since` to just before `until`."""
    inside = (interval for interval in intervals if interval[1] >= since and interval[0] < until)
    return [(int(max(start, since)), int(min(end, until))) for start, end in inside]


def length_of(intervals: Iterable[Interval]) -> int:
    return sum(end - start for start, end in intervals)


def _interval_of(step: Node) -> Interval:
    start, duration = epoch_ms(step.created_at), step.number("durationMs") or 0
    longest = _LONGEST_COMMAND_MS if step.kind == "command" else _PAUSE_MS
    return start, start + duration if 0 < duration <= longest else start
