from tests.impact.support import checked_out, worked_on
from tests.impact.undo.support import first_prompt, with_coupons
from tests.tui.support import explore, press


async def test_p_copies_the_patch_of_a_prompt_and_of_its_run(project):
    run = with_coupons()
    run.prompt("Tidy up")
    run.edit("cart.py", "not items", "len(items) == 0")
    prompt = first_prompt(checked_out(project, run))
    async with explore(project, node_id=prompt) as pilot:
        await press(pilot, "p")
        assert pilot.app.clipboard == project.undo_patch(prompt).patch
        await press(pilot, "up", "up", "up", "p")
        assert pilot.app.clipboard == project.undo_run(run.id).patch
        assert "+    return not items" in pilot.app.clipboard


async def test_p_says_what_else_goes_and_what_is_still_used(project):
    run = worked_on()
    run.edit("cart.py", "sum(items)", "sum(items) * coupon_rate(items)")
    edit = checked_out(project, run).show("last:3").node.id
    async with explore(project, node_id=edit) as pilot:
        await press(pilot, "p")
        [notice] = (each.message for each in pilot.app._notifications)
    assert "1 step, with 1 later edit" in notice and "removes coupon_rate, still used" in notice
