"""Draw the README's pictures from the sample project: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

from replay_tui.api.results.blame import Place
from replay_tui.sample import write_sample
from replay_tui.tui.app import Explorer
from replay_tui.tui.opening import Opening

FOLDER = Path(__file__).with_name("pictures")
SIZE = (99, 24)
BAD_LINE = Place("src/cart.py", 22)
# One visit to the explorer: each picture, and the keys that lead to it from the one before.
KEYS = {"line": [], "impact": ["i"], "rule": ["g", "enter"]}


async def settle(pilot: Pilot[None]) -> None:
    """Wait until the background work has ended, and what it found has been drawn."""
    calm_seconds = 0
    while calm_seconds < 2:
        await pilot.pause(1)
        is_busy = any(worker.is_running for worker in pilot.app.workers)
        calm_seconds = 0 if is_busy else calm_seconds + 1


async def draw(folder: Path) -> None:
    explorer = Explorer(write_sample(folder), Opening("code", place=BAD_LINE))
    async with explorer.run_test(size=SIZE) as pilot:
        await settle(pilot)
        for name, keys in KEYS.items():
            for key in keys:
                await pilot.press(key)
                await settle(pilot)
            # Without the web font, the picture fetches nothing when it is shown.
            picture = re.sub(r"@font-face\s*\{[^}]*\}", "", explorer.export_screenshot())
            (FOLDER / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(draw(Path(scratch, "shop")))
