"""Keys that arrive in one burst, as over a slow link, act as if they were typed one by one."""

import asyncio
import time
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

# A widget that is being removed never answers.
_PATIENCE_SECONDS = 0.5


class OrderedKeys(App[None]):
    """An app that hands on each key only when the one before it has been handled.

    Textual gives a key to whatever has the focus when it arrives, though the key before it may
    be about to open a dialog. Then `/query` would quit, and a second enter close a second screen.
    """

    def __init__(self) -> None:
        super().__init__()
        self.last_key_at = 0.0
        self._keys: asyncio.Queue[events.Key] = asyncio.Queue()
        self._feeder: asyncio.Task[None] | None = None

    @property
    def has_keys_waiting(self) -> bool:
        return self._feeder is not None and not self._feeder.done()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        self.last_key_at = time.monotonic()
        self._keys.put_nowait(event)
        if not self.has_keys_waiting:
            self._feeder = asyncio.create_task(self._feed())

    async def _feed(self) -> None:
        while not self._keys.empty() and self.screen_stack:
            key, before = self._keys.get_nowait(), (self.screen, self.focused)
            self.call_later(super().on_event, key)
            await _caught_up(self)
            await self._until_handled()
            while self.screen_stack and before != (self.screen, self.focused):
                before = self.screen, self.focused
                await self._until_handled()

    async def _until_handled(self) -> None:
        """Wait for a key to bubble up from the focus, and then for what it causes to do so."""
        for _ in range(2):
            if self.screen_stack:
                for node in (self.focused or self.screen).ancestors_with_self:
                    await _caught_up(node)


async def _caught_up(pump: MessagePump) -> None:
    done = asyncio.Event()
    if pump.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _PATIENCE_SECONDS)
