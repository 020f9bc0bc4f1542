import asyncio
from contextlib import asynccontextmanager

from replay_tui.tui.app import Explorer
from replay_tui.tui.opening import Opening

_PATIENCE = 400


async def settle(pilot):
    """Wait until background work has ended and the screen shows the store as it is."""
    app, calm = pilot.app, 0
    for _ in range(_PATIENCE):
        await pilot.pause(0.01)
        is_behind = (
            await asyncio.to_thread(app.session.project.version) != app.session.state.version
        )
        is_busy = app.has_keys_waiting or any(not worker.is_finished for worker in app.workers)
        calm = 0 if is_busy or is_behind else calm + 1
        if calm == 2:
            return
    raise AssertionError("The explorer did not settle.")


async def press(pilot, *keys):
    """A key that starts with `=` types the rest."""
    for key in keys:
        await pilot.press(*(key[1:] if key.startswith("=") else [key]))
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
