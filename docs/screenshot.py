"""Make the README's pictures from the sample project: `make screenshot`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from replay_tui.sample import write_sample
from replay_tui.tui.app import Explorer
from replay_tui.tui.opening import Opening

KEYS = {"history": ["i"], "compare": ["4"]}


async def capture(folder: Path) -> None:
    project = write_sample(folder)
    for name, keys in KEYS.items():
        explorer = Explorer(project, Opening(node_id=project.show("last:3").node.id))
        async with explorer.run_test(size=(132, 36)) as pilot:
            await pilot.pause()
            await pilot.press(*keys)
            await pilot.pause(0.5)
            await explorer.workers.wait_for_complete()
            await pilot.pause(0.5)
            # Without the web font, the picture fetches nothing when it is shown.
            picture = re.sub(r"@font-face\s*\{[^}]*\}", "", explorer.export_screenshot())
        Path(__file__).with_name(f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(capture(Path(scratch, "shop")))
