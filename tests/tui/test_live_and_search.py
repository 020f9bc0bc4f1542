from textual import events

from tests.support import day, import_session, process, session
from tests.tui.support import cursor_label, explore, press, screen_text, settle


async def test_another_process_adds_a_step_and_the_cursor_stays(project):
    project.add("second", after=project.add("first").id)
    async with explore(project) as pilot:
        process("add", "third", "--after", "second")
        await settle(pilot)
        assert "third" in screen_text(pilot)
        assert cursor_label(pilot) == "first"


async def test_on_the_latest_step_the_cursor_follows_into_a_new_run(sample):
    last_run = [run for run in sample.runs() if not run.parent][-1]
    latest = [node for node in sample.nodes() if node.run == last_run.id][-1]
    async with explore(sample, node_id=latest.id) as pilot:
        run = session("later", day(25))
        run.prompt("One more thing")
        run.bash("make docs")
        import_session(sample, run)
        await settle(pilot)
        assert cursor_label(pilot) == "make docs"


async def test_searching_as_you_type(sample):
    async with explore(sample) as pilot:
        await press(pilot, "/", "=fixture stat")
        assert "0 matches" in screen_text(pilot)
        await press(pilot, "=us:err")
        assert "After status: comes one of" in screen_text(pilot)
        await press(pilot, "=or", "enter")
        assert "3 matches" in screen_text(pilot)
        assert "Add discount codes" not in screen_text(pilot)
        assert cursor_label(pilot) == "pytest -q -x: 1 failed"
        await press(pilot, "n")
        assert cursor_label(pilot) == "pytest -q: 1 failed"
        await press(pilot, "N", "escape")
        assert cursor_label(pilot) == "pytest -q -x: 1 failed"
        assert "Add discount codes" in screen_text(pilot)


async def test_two_runs_side_by_side_open_where_they_part(project):
    for number, last in ((1, "make fast"), (2, "make slow")):
        run = session(last, day(number))
        run.bash("git status")
        run.bash(last, f"output of {last}")
        import_session(project, run)
    async with explore(project) as pilot:
        await press(pilot, "G", "d", "k", "k", "l", "j", "j", "d")
        for text in ("They part at step 2", "output of make fast", "output of make slow"):
            assert text in screen_text(pilot)
        await press(pilot, "escape")
        assert cursor_label(pilot) == "make slow"


async def test_keys_that_arrive_in_one_burst_act_in_order(sample):
    async with explore(sample) as pilot:
        for key in [*"jjljjjf", *"quit", "enter", "enter", "escape", "slash", *"quer"]:
            pilot.app.post_message(events.Key(key, "/" if key == "slash" else None))
        await settle(pilot)
        assert pilot.app.screen.search_bar.field.value == "quer"
    assert sample.show("quit").node.fix_of == sample.show("last:2").node.id


async def test_an_impact_is_graded_again_when_steps_come_in(project):
    target = project.add("edit", files=["a.py"]).id
    async with explore(project) as pilot:
        await press(pilot, "i")
        project.add("commit", command="git commit -a", after=target)
        await settle(pilot)
        assert "1 escaped" in screen_text(pilot)
