"""When a run was active: its time, without the pauses."""

from collections.abc import Iterable

from replay_tui.core.base.times import epoch_ms
from replay_tui.core.model.nodes import Node

_PAUSE_MS = 5 * 60_000
# A command that seems to take longer than this was most likely waiting for permission.
_LONGEST_COMMAND_MS = 30 * 60_000

Spell = tuple[int, int]
"""A stretch of time without a pause: its first and its last millisecond since 1970."""


def spells_of(steps: Iterable[Node]) -> list[Spell]:
    return joined(map(_spell_of, steps))


def joined(spells: Iterable[Spell]) -> list[Spell]:
    """Put spells in order, and join those with no pause between them."""
    found: list[Spell] = []
    for start, end in sorted(spells):
        if found and start - found[-1][1] <= _PAUSE_MS:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def within(spells: Iterable[Spell], since: float, until: float) -> list[Spell]:
    """Cut spells down to the time from `since` to just before `until`."""
    inside = (spell for spell in spells if spell[1] >= since and spell[0] < until)
    return [(int(max(start, since)), int(min(end, until))) for start, end in inside]


def length_of(spells: Iterable[Spell]) -> int:
    return sum(end - start for start, end in spells)


def _spell_of(step: Node) -> Spell:
    start, duration = epoch_ms(step.created_at), step.number("durationMs") or 0
    longest = _LONGEST_COMMAND_MS if step.kind == "command" else _PAUSE_MS
    return start, start + duration if 0 < duration <= longest else start
