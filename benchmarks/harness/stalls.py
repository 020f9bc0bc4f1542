"""How long the explorer's thread is kept from drawing and from reading the next key.

A task on that thread asks to be woken every millisecond, and notes how late that happens.
"""

import asyncio
import gc
import time
from typing import NamedTuple

from textual import events
from textual.keys import key_to_character

from replay_tui import Project
from replay_tui.tui.app import Explorer

SIZE = (160, 45)
TICK_SECONDS, QUIET_SECONDS = 0.001, 0.2
# None of them writes.
KEYS = {
    "moving": "j j j k pagedown pagedown G g",
    "reading": "j j l j j right_square_bracket right_square_bracket o o h",
    "failures": "e e e E E",
    "impact": "i n n u escape",
    "searching": "slash t e s t enter n n escape",
    "unfolding all": "L G g H",
    "other screens": "2 j right_square_bracket 3 j j 4 5 j 1",
}


class Stall(NamedTuple):
    seconds: float
    key: str


def longest_stalls(project: Project) -> dict[str, Stall]:
    """Press each group of keys, and give its longest stall."""
    gc.set_threshold(200_000)  # As the command does.
    return asyncio.run(_press_all(Explorer(project)))


async def _press_all(app: Explorer) -> dict[str, Stall]:
    async with app.run_test(size=SIZE) as pilot:
        await pilot.pause()
        return {
            activity: max([await _press(app, key) for key in keys.split()])
            for activity, keys in KEYS.items()
        }


async def _press(app: Explorer, key: str) -> Stall:
    """Watch until all that the key started has ended, since a worker holds up the thread too."""
    longest, busy_at = 0.0, time.perf_counter()
    app.post_message(events.Key(key, key_to_character(key)))
    while (before := time.perf_counter()) - busy_at < QUIET_SECONDS:
        await asyncio.sleep(TICK_SECONDS)
        longest = max(longest, time.perf_counter() - before)
        if app.has_keys_waiting or any(not worker.is_finished for worker in app.workers):
            busy_at = time.perf_counter()
    return Stall(longest, key)
