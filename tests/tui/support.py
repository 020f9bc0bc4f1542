import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from replay_tui.tui.app import Explorer
from replay_tui.tui.opening import Opening

_PATIENCE_SECONDS, _POLL_SECONDS = 60, 0.01


async def settle(pilot):
    """Wait until background work has ended and the screen shows the store as it is."""
    app, calm = pilot.app, 0
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while calm < 2:
            while _is_busy(app):
                await asyncio.sleep(_POLL_SECONDS)
            await pilot.pause(_POLL_SECONDS)
            version = await asyncio.to_thread(app.session.project.version)
            calm = 0 if _is_busy(app) or version != app.session.state.version else calm + 1


def _is_busy(app):
    return app.has_keys_waiting or any(not worker.is_finished for worker in app.workers)


async def press(pilot, *keys):
    """A key that starts with `=` types the rest, all at once."""
    for key in keys:
        if key.startswith("="):
            for character in key[1:]:
                pilot.app.post_message(events.Key(_character_to_key(character), character))
        else:
            await pilot.press(key)
        await settle(pilot)


@asynccontextmanager
async def explore(project, size=(120, 36), **opening):
    async with Explorer(project, Opening(**opening)).run_test(
        size=size, notifications=True
    ) as pilot:
        await settle(pilot)
        yield pilot


def screen_text(pilot):
    strips = pilot.app.screen._compositor.render_strips()
    return "\n".join(strip.text for strip in strips)


def cursor_label(pilot):
    return pilot.app.screen.steps.node.label
