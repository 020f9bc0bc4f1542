import pytest

from tests.tui.support import cursor_label, explore, press, screen_text


def node_id(project, name):
    return project.show(name).node.id


async def test_the_short_answer_comes_first_and_all_grades_are_one_key_away(sample):
    async with explore(sample, node_id=node_id(sample, "last:3")) as pilot:
        await press(pilot, "i", "y")
        for words in ("lines still stand", "coupon_rate", "■ breaks", "Where it has gone"):
            assert words in screen_text(pilot)
        assert "· order" not in screen_text(pilot)
        assert pilot.app.clipboard == "\n".join(sample.impact("last:3").short_answer.checks)
        await press(pilot, "n")
        assert "Its uses in today's code" in pilot.app.screen.detail.text
        await press(pilot, "A")
        assert "· order" in screen_text(pilot)
        await press(pilot, "A")
        assert "· order" not in screen_text(pilot)


async def test_a_step_that_edited_nothing_shows_its_grades_at_once(sample):
    async with explore(sample, node_id=node_id(sample, "last:1")) as pilot:
        await press(pilot, "i")
        assert "· order" in screen_text(pilot)


async def test_impact_grades_the_tree_and_shows_both_pieces_of_evidence(sample):
    async with explore(sample, node_id=node_id(sample, "last:3")) as pilot:
        await press(pilot, "A", "n")
        assert "README.md" in screen_text(pilot)
        assert "def coupon_rate(code):" in pilot.app.screen.detail.text
        assert "cart.coupon_rate(code)" in pilot.app.screen.detail.text
        await press(pilot, ".")
        assert "README.md" not in screen_text(pilot)
        assert "▲ escaped" in screen_text(pilot)


async def test_from_a_bad_line_to_the_step_that_wrote_it_and_back_out(sample):
    async with explore(sample) as pilot:
        await press(pilot, "6", "/", "=src/cart.py:17", "enter", "enter", "u")
        assert cursor_label(pilot) == "Edit src/cart.py +1 −1"
        assert "Upstream of step 7" in screen_text(pilot)
        await press(pilot, "p")
        assert "+    return COUPONS[code]" in pilot.app.clipboard


@pytest.mark.slow
async def test_the_fix_form_takes_evidence_only_or_a_hand_picked_set(sample):
    graded = [step.id for step in sample.impact("last:7").steps if step.grade != "order"]
    async with explore(sample, node_id=node_id(sample, "last:7")) as pilot:
        await press(pilot, "f", "=by evidence", "ctrl+t", "ctrl+t", "enter")
        await press(pilot, "f", "=by hand", "ctrl+t", "ctrl+t", "tab", "tab", "space", "enter")
    for label, source, ids in (
        ("by evidence", "evidence", graded),
        ("by hand", "named", graded[1:]),
    ):
        fix = sample.show(label)
        assert (fix.node.meta["impactFrom"], [n.id for n in fix.relations["impacts"]]) == (
            source,
            ids,
        )


@pytest.mark.slow
async def test_a_list_is_worked_down_to_zero_by_key(sample):
    async with explore(sample, screen="fixes") as pilot:
        await press(pilot, "x", "O", "n", "=revert it", "enter", "o", "D")
        assert [i.note for i in sample.triage.show("last:3").items if i.is_open] == ["revert it"]
        await press(pilot, "u")
        assert sample.triage.show("last:3").open == 13
        await press(pilot, "D", "y")
        assert "Note: revert it" in pilot.app.clipboard
        await press(pilot, "home", *"jjjjj", "x")
        assert "2 Fixes (1)" in screen_text(pilot)
    assert sample.triage.show("last:3").open == 0
