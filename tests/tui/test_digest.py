"""The digest of a heading in the run list, and the keys that lead to its evidence."""

import pytest

from tests.history.test_digest import work
from tests.support import day
from tests.tui.support import cursor_label, explore, press, screen_text, settle


@pytest.fixture
def month(project):
    work(project, "tax", day(2), "fail", branch="tax")
    work(project, "cart", day(9), "fail", branch="cart")
    work(project, "coupons", day(10), branch="coupons")
    return project.at(day(11))


def pane(pilot):
    return pilot.app.screen.detail.text


async def test_the_project_shows_the_last_week_and_a_day_its_own_runs(month):
    async with explore(month) as pilot:
        assert "2 runs" in pane(pilot).splitlines()[1] and "Work on tax" not in pane(pilot)
        await press(pilot, "j")
        assert pane(pilot).startswith("Tue Feb 10\n1 run")
        assert "untested edits of cart.py" in pane(pilot) and "Work on cart" not in pane(pilot)


async def test_after_a_quiet_week_the_last_busy_one_is_shown(month):
    async with explore(month.at(day(28))) as pilot:
        assert pane(pilot).startswith("Since Feb 4\n2 runs")


async def test_a_filter_narrows_the_digest(month):
    async with explore(month) as pilot:
        await press(pilot, "F", "=tax", "enter", "g")
        assert pane(pilot).startswith("The runs listed\n1 run") and "Work on tax" in pane(pilot)


async def test_each_concern_is_one_key_from_its_evidence(month):
    async with explore(month) as pilot:
        await press(pilot, "f2")
        assert cursor_label(pilot).startswith("Edit cart.py")
        await press(pilot, "a")
        assert cursor_label(pilot).startswith("pytest -q")
        await press(pilot, "f3")
        assert "The digest lists 2 to look at" in screen_text(pilot)


async def test_a_run_that_was_forgotten_since_the_digest_was_shown_is_passed_over(month):
    work(month, "prices", day(10, 8), "fail", branch="prices")
    work(month, "receipts", day(10, 20), branch="receipts")
    async with explore(month) as pilot:
        await press(pilot, "j", "f1", "k")
        month.forget("last", confirm=True)
        await settle(pilot)
        await press(pilot, "f1")
        assert cursor_label(pilot).startswith("pytest -q")


async def test_a_click_goes_to_the_evidence(month):
    async with explore(month) as pilot:
        lines = screen_text(pilot).splitlines()
        y = next(y for y, line in enumerate(lines) if "F1 " in line)
        await pilot.click(offset=(lines[y].index("F1 ") + 8, y))
        await settle(pilot)
        assert cursor_label(pilot).startswith("pytest -q")
