"""Runs the explorer's command, and leaves once its tree has answered a key."""

import os
import sys
from functools import partialmethod

from textual.pilot import Pilot

from replay_tui.cli.main import main
from replay_tui.tui.app import Explorer


async def leave_when_usable(pilot: Pilot[None]) -> None:
    await pilot.press("up")
    # Work that goes on in the background is not waited for.
    os._exit(0 if pilot.app.session.snapshot.outline else 1)


Explorer.run = partialmethod(Explorer.run, headless=True, auto_pilot=leave_when_usable)
sys.stdin.isatty = sys.stdout.isatty = lambda: True
main([])
