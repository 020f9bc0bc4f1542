"""The Fixes screen, from a commit that is suggested to an empty list."""

import asyncio
import threading

import pytest

from replay_tui.impact.triage import suggestions
from tests.blame.support import started
from tests.impact.triage.support import mend_rate, with_chain
from tests.tui.support import explore, press, screen_text, settle


@pytest.fixture
def shop(project):
    shop = with_chain(started(project))
    mend_rate(shop)
    return shop


async def test_a_suggestion_is_recorded_and_worked_down_to_zero(shop):
    lists = shop.project.triage
    async with explore(shop.project, screen="fixes") as pilot:
        assert "percent / 1000" in screen_text(pilot) and lists.all() == []
        await press(pilot, "a", "r")
        assert "└ ✓ Write" in screen_text(pilot)
        await press(pilot, "y")
        assert "Now at `price.py:1-5`" in pilot.app.clipboard
        await press(pilot, "o", "k", "x")
        assert "settled" in screen_text(pilot) and "Suggested" not in screen_text(pilot)
    assert [item.standing for item in lists.all()[0].items] == ["done", "keep"]


async def test_d_and_u_are_about_the_pane_in_view(shop):
    lists = shop.project.triage
    shop.project.fix(lists.suggest().suggestions[0].steps[0], "by hand", impact_from="changes")
    async with explore(shop.project, screen="fixes") as pilot:
        await press(pilot, "d", "s", "d")
        assert lists.suggest().suggestions == () and "thousandths" not in screen_text(pilot)
        await press(pilot, "u")
        assert len(lists.suggest().suggestions) == 1 and "thousandths" in screen_text(pilot)
        assert [item.standing for item in lists.all()[0].items] == ["dismiss", "open", "open"]
        await press(pilot, "s", "u")
    assert lists.all()[0].open == 3


async def test_git_is_searched_only_on_this_screen_and_esc_stops_that(shop, monkeypatch):
    began, go_on, trace = threading.Event(), threading.Event(), suggestions.fixed_by

    def slowly(*arguments):
        began.set()
        go_on.wait(30)
        return trace(*arguments)

    monkeypatch.setattr(suggestions, "fixed_by", slowly)
    async with explore(shop.project) as pilot:
        assert not began.is_set()
        await pilot.press("2")
        assert await asyncio.to_thread(began.wait, 30)
        await pilot.press("escape")
        go_on.set()
        await settle(pilot)
        assert "stopped" in screen_text(pilot) and "thousandths" not in screen_text(pilot)
        await press(pilot, "m")
        assert "thousandths" in screen_text(pilot)


async def test_the_form_offers_direct_changes_first_for_an_imported_step(shop):
    project = shop.project
    imported, by_hand = project.blame_lines("price.py:5").lines[0].step, project.add("Plan").id
    for step in (imported, by_hand):
        async with explore(project, node_id=step) as pilot:
            await press(pilot, "f", "=wrong", "enter")
    modes = [each.fix.text("impactFrom") for each in project.triage.all()]
    assert modes == ["changes", "downstream"]
