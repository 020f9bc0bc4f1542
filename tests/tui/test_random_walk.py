"""No order of keys crashes the explorer, whatever another process does to the store meanwhile.

The keys are drawn from the bindings that are active, so a new key or screen is walked too.
"""

import random
from datetime import timedelta

import pytest
from textual import events
from textual.keys import key_to_character
from textual.widgets import Input

from replay_tui import Project
from replay_tui.sample.scripted import ScriptedRun
from replay_tui.tui.app import Explorer
from replay_tui.tui.screens.view import View
from tests.tui.support import explore, settle

ROUNDS, KEYS_IN_A_BURST = 9, 4


def add_a_run(project, chance):
    start = project.now() - timedelta(days=chance.randrange(20))
    run = ScriptedRun(str(chance.random()), start, {"src/cart.py": "COUPONS = {}\n"})
    run.prompt("Drop the coupons.")
    run.read("src/cart.py")
    run.edit("src/cart.py", "COUPONS = {}", "")
    run.bash("pytest -q", "1 failed", 1)
    transcript = project.root / f"{run.id}.jsonl"
    transcript.write_text(run.transcript())
    project.import_transcripts(transcript)


def fix_a_step(project, chance):
    steps = [node for node in project.snapshot().nodes() if not node.is_fix]
    project.fix(chance.choice(steps).id, "another way")


def forget_a_run(project, chance):
    """Forget one of the newest runs, or one with a fix: those are the ones on the screens."""
    snapshot = project.snapshot()
    fixed = [snapshot[fix.fix_of].run for fix in snapshot.fixes()]
    newest = [run.id for run in project.runs()[-2:]]
    project.forget(chance.choice([*filter(None, fixed), *newest]), confirm=True)


def next_keys(app, chance):
    """Pick among the keys that act now, and mostly those with an id, which do more than move."""
    if isinstance(app.focused, Input):
        return [chance.choice("cart"), chance.choice(["enter", "enter", "escape"])]
    weights = {
        key: 5 if each.binding.id else 1
        for key, each in app.active_bindings.items()
        if each.node is not app
    }
    return chance.choices(list(weights), list(weights.values()), k=KEYS_IN_A_BURST)


@pytest.mark.slow
@pytest.mark.parametrize("start", Explorer.MODES)
async def test_any_keys_while_the_store_changes(sample, root, start):
    chance, elsewhere = random.Random(start), Project(root, now=sample.now())
    changes = [forget_a_run, add_a_run, fix_a_step]
    screen_keys = dict(zip(Explorer.MODES, "123456789", strict=False))
    async with explore(sample, chance.choice([(80, 24), (120, 36)]), screen=start) as pilot:
        app = pilot.app
        for number in range(ROUNDS):
            keys = next_keys(app, chance)
            # Screens out of sight must catch up too, so the walk strays and comes back.
            mode = chance.choice([start, start, start, *Explorer.MODES])
            print(app.screen, keys, mode)  # Shown if the walk fails.
            changes[number % len(changes)](elsewhere, chance)
            for key in [*keys, screen_keys[mode]]:
                app.post_message(events.Key(key, key_to_character(key)))
            await settle(pilot)
            assert app.is_running
            if isinstance(app.screen, View):
                assert app.screen.state is app.session.state
                assert app.screen.snapshot.counts == elsewhere.snapshot().counts
    assert elsewhere.check() == []
