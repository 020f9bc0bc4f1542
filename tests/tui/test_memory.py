from tests.memory.support import check, event
from tests.support import day
from tests.tui.support import cursor_label, explore, press, screen_text


async def test_m_on_a_failed_step_finds_the_earlier_fix_and_says_how_they_differ(sample):
    async with explore(sample) as pilot:
        await press(pilot, "e", "m")
        assert "round the tax" in pilot.app.screen.page.text
        assert "error: then assert 2520 == 2100, now KeyError: None" in screen_text(pilot)
        await press(pilot, "escape")
        assert cursor_label(pilot) == "pytest -q: 1 failed"


async def test_moving_what_is_known_back_and_forth(project):
    for number, kind in enumerate(("observation", "resolution"), start=1):
        project.at(day(number)).memory.record([event(kind=kind)])
    async with explore(project, screen="memory") as pilot:
        await press(pilot, "[")
        assert ("○ open" in screen_text(pilot), "as known at Feb 1" in screen_text(pilot)) == (
            True,
            True,
        )
        await press(pilot, "]")
        assert "✓ resolved" in screen_text(pilot)


async def test_a_replay_runs_only_after_its_command_was_shown_and_agreed_to(project):
    project.memory.record(
        [event(kind="adjudication", resolution="fixed", check=check("test -f gone"))]
    )
    async with explore(project, screen="memory") as pilot:
        await press(pilot, "r", "enter")
        assert "$ test -f gone" in screen_text(pilot)
        await press(pilot, "escape")
        assert project.memory.show("A").replay_status == "never_replayed"
        await press(pilot, "r", "y")
        assert "Same result" in screen_text(pilot)
        await press(pilot, "escape")
        assert "↺ regressed" in screen_text(pilot)


async def test_a_check_that_was_added_after_the_preview_is_shown_and_not_run(project):
    project.memory.record([event(check=check("false"))])
    async with explore(project, screen="memory") as pilot:
        await press(pilot, "r")
        project.memory.record([event(kind="reproduction", check=check("test -f unseen"))])
        await press(pilot, "y")
        assert "$ test -f unseen" in screen_text(pilot)
    assert project.memory.show("A").replay_status == "never_replayed"
