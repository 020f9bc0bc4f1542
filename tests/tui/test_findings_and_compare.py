import pytest

from replay_tui import ReplayRequest, Report
from tests.loop.support import fail
from tests.support import day
from tests.tui.support import cursor_label, explore, press, screen_text, settle


def min_count(project):
    return project.loop.policy().config["tool_failure"]["params"]["min_count"]


async def test_running_a_pass_deciding_with_a_note_and_undoing(project):
    fail(project, day(20), 3, "Bash")
    fail(project, day(20), 6, "Edit")
    async with explore(project, screen="findings") as pilot:
        await press(pilot, "p", "R", "=known [/x]", "enter", "a")
        assert "Nothing is waiting" in screen_text(pilot)
        decided = [(f.key, f.review, f.note) for f in project.loop.decided()]
        assert decided == [("Bash: boom", "approved", ""), ("Edit: boom", "rejected", "known [/x]")]
        await press(pilot, "u")
        assert [finding.key for finding in project.loop.queue()] == ["Bash: boom"]


async def test_marked_findings_are_decided_together_and_taken_back_together(project):
    for tool, times in (("a", 10), ("b", 5), ("c", 3), ("d", 3)):
        fail(project, day(20), times, tool)
    async with explore(project, screen="findings") as pilot:
        await press(pilot, "p", "space", "j", "asterisk")
        assert "4 findings waiting, 3 marked" in screen_text(pilot)
        await press(pilot, "r")
        assert [finding.key for finding in project.loop.queue()] == ["b: boom"]
        await press(pilot, "u")
        assert len(project.loop.queue()) == 4
        await press(pilot, "space", "escape")
        assert "marked" not in screen_text(pilot)


async def test_a_findings_evidence_is_one_key_away_and_back(sample):
    async with explore(sample, screen="findings") as pilot:
        await press(pilot, "enter", "n")
        assert cursor_label(pilot) == "Edit tests/test_cart.py +1"
        await press(pilot, "escape")
        assert pilot.app.current_mode == "findings"


@pytest.mark.slow
async def test_from_a_first_import_to_an_adopted_candidate_and_back(project, root):
    for number in range(1, 4):
        fail(project, day(number), 3, f"tool{number}")
    async with explore(project, screen="compare") as pilot:
        await press(pilot, "c", "=many", "enter")
        assert "min_count: Input should be a valid integer" in screen_text(pilot)
        await press(pilot, "ctrl+u", "=5", "enter")
        assert "Not enough evidence: the policies differ in 3 findings, 0 judged" in screen_text(
            pilot
        )
        await press(pilot, "r", "r")
        assert "2 of 3 differences judged" in screen_text(pilot)
        await press(pilot, "a", "s", "ctrl+u", "=r.json", "enter", "A")
        assert Report.load(root / "r.json").verdict == "mixed"
        assert "You approved, and would have lost: 1 finding" in screen_text(pilot)
        await press(pilot, "escape")
        assert min_count(project) == 3
        await press(pilot, "A", "ctrl+u", "=Dev", "enter")
        assert (min_count(project), project.loop.policy().history[0][0].actor) == (5, "Dev")
        await press(pilot, "B", "ctrl+u", "=Dev", "enter")
        assert min_count(project) == 3
        assert "Mixed:" in screen_text(pilot)
    assert project.loop.decided() == []


async def test_a_switch_in_the_form_and_a_saved_report_that_refreshes(project):
    fail(project, day(1))
    report = project.loop.replay(ReplayRequest(config={"tool_failure": {"enabled": False}}))
    async with explore(project, screen="compare", report=report) as pilot:
        await press(pilot, "r")
        assert "Better:" in screen_text(pilot)
        await press(pilot, "c", *["down"] * 5, "space", "enter")
        assert "Same: the candidate changes no setting" in screen_text(pilot)


async def test_a_candidates_error_stays_while_steps_come_in(project):
    fail(project, day(20), 3, "Bash")
    request = ReplayRequest(config={"tool_failure": {"params": {"min_cuont": 5}}})
    async with explore(project, screen="compare", request=request) as pilot:
        project.add("Another step")
        await settle(pilot)
        assert "min_cuont" in screen_text(pilot)
