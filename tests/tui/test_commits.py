"""The commits of a step and of a run, in the detail pane."""

from tests.blame.support import CART, Team, add_rate
from tests.tui.support import explore, press, screen_text


async def test_a_step_and_its_run_show_their_commit(project):
    team = Team(project)
    team.write("cart.py", CART)
    team.commit()
    team.agent("rate", add_rate)
    commit = team.commit("Add [b]rates[/b]")
    async with explore(project, (160, 50)) as pilot:
        await press(pilot, "end")
        assert f"{commit[:8]}  Add [b]rates[/b]" in screen_text(pilot)
        await press(pilot, "up")
        assert commit[:8] not in screen_text(pilot)
        await press(pilot, "home", "left_square_bracket")
        assert "+6 −0 by content" in screen_text(pilot)
