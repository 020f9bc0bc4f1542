"""The UI thread reads no file and waits for no lock, and a screen draws one moment only."""

import builtins
import fcntl
import gc
import io
import os
import sqlite3
import subprocess
import threading
import weakref

import pytest

from replay_tui import Project
from tests.tui.support import cursor_label, explore, press, screen_text, settle

# Every screen, and every key that reads or writes.
KEYS = """
v v v F =e enter escape g j j l j j r ] ] ] ] y Y L G g e i n y u p escape
b =src/cart.py enter / =coupon enter escape
f =wrong enter g j j d G d n escape m [ escape t I 2 x u O y ] 3 a u p 4 c enter r u s enter
A enter B enter 5 [ r escape
"""


@pytest.mark.slow
async def test_the_ui_thread_never_touches_the_project(sample, root, monkeypatch):
    touched = []

    def watch(module, name):
        real = getattr(module, name)

        def watched(*arguments, **options):
            is_ours = str(root) in str((arguments, options))
            if is_ours and threading.current_thread() is threading.main_thread():
                touched.append((name, arguments))
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, watched)

    async with explore(sample) as pilot:
        for place in ((os, "stat"), (os, "open"), (io, "open"), (builtins, "open")):
            watch(*place)
        watch(sqlite3, "connect")
        watch(subprocess, "Popen")
        await press(pilot, *KEYS.split())
        assert touched == []
    assert sample.show("wrong").node.is_fix
    assert len(sample.loop.policy().history) == 2


async def test_keys_work_while_a_write_waits_for_the_lock_and_the_writes_keep_their_order(
    sample, root
):
    before = sample.triage.show("last:3").open
    async with explore(sample, screen="fixes") as pilot:
        with (root / ".nooa/replay.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            await pilot.press("x", "x", "x", "u", "1", "e")
            while pilot.app.has_keys_waiting:
                await pilot.pause()
            assert cursor_label(pilot) == "pytest -q: 1 failed"
            assert sample.triage.show("last:3").open == before
        await settle(pilot)
    assert sample.triage.show("last:3").open == before - 2


@pytest.mark.slow
@pytest.mark.parametrize("keys", ["2 ]", "i n", "/ =coupon enter", "f", "d G d", "F =e enter v"])
async def test_a_run_is_forgotten_under_any_screen(sample, keys):
    sample.fix(f"{sample.runs()[0].id}:2", "other")
    async with explore(sample, node_id=sample.show("last:3").node.id) as pilot:
        await press(pilot, *keys.split())
        sample.forget("last", confirm=True)
        await settle(pilot)
        await press(pilot, "down", "up", "escape", "escape", "2")
        assert "other" in screen_text(pilot)
        await press(pilot, "1")
        assert "Add discount codes" not in screen_text(pilot)


@pytest.mark.parametrize("keys", ["2", "i n"])
@pytest.mark.slow
async def test_the_store_is_damaged_and_mended_under_a_screen(sample, root, keys):
    path = root / ".nooa/replay.json"
    sound = path.read_bytes()
    async with explore(sample, node_id=sample.show("last:3").node.id) as pilot:
        await press(pilot, *keys.split())
        path.write_text("<<<<<<< HEAD\n")
        await settle(pilot)
        assert "The store cannot be read" in screen_text(pilot)
        path.write_bytes(sound)
        await settle(pilot)
        assert "Edit" in screen_text(pilot)


async def test_the_scroll_position_keeps_no_trace_of_earlier_sizes(sample):
    async with explore(sample, (80, 24), node_id=sample.show("last:3").node.id) as pilot:
        before = screen_text(pilot)
        for size in ((80, 14), (80, 24)):
            await pilot.resize_terminal(*size)
            await settle(pilot)
        assert screen_text(pilot) == before


@pytest.mark.slow
async def test_earlier_snapshots_are_freed_without_the_garbage_collector(sample, root, request):
    """It hardly ever runs in the explorer, and each snapshot holds the whole history."""
    request.addfinalizer(gc.enable)
    gc.disable()
    graphs = []
    async with explore(sample) as pilot:
        await press(pilot, "e", "i")
        for number in range(5):
            Project(root).add(f"step {number}")
            await press(pilot, "j", "k")
            graphs.append(weakref.ref(pilot.app.session.state.snapshot._graph))
        assert [graph() is None for graph in graphs] == [True, True, True, True, False]
