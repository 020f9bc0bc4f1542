"""Finding a conversation in the explorer, and reading it."""

import pytest

from tests.support import day, import_session, session
from tests.tui.support import cursor_label, explore, press, screen_text, settle

FILLER = "\n\n".join(f"Paragraph {number}." for number in range(80))


@pytest.fixture
def shop(project):
    talk = session("talk", day(1), cart="total = 0\n")
    talk.title("Shells")
    talk.prompt(f"Look at this.\n\n{FILLER}\n\nNow add fish completion.\n\n{FILLER}")
    talk.read("cart.py")
    talk.edit("cart.py", "total = 0", "total = 1", why="One is better.")
    talk.prompt("Make it two")
    talk.edit("cart.py", "total = 1", "total = 2")
    talk.say("It is two now.")
    reads = session("reads", day(2))
    reads.title("Logs")
    reads.prompt("Read the logs")
    for number in range(6):
        reads.bash(f"cat {number}.log", f"{FILLER}\nfish completion in log {number}\n{FILLER}")
    for run in (talk, reads):
        import_session(project, run)
    return project


def pane_lines(pilot):
    pane = pilot.app.screen.detail
    return [pane.render_line(y) for y in range(pane.size.height)]


def in_view(pilot):
    return "\n".join(line.text for line in pane_lines(pilot))


def underlined(pilot):
    pieces = (piece for line in pane_lines(pilot) for piece in line)
    return " ".join(piece.text for piece in pieces if piece.style.underline).split()


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=str)
async def test_a_search_puts_the_conversation_first_and_opens_at_the_match(shop, size):
    async with explore(shop, size) as pilot:
        await press(pilot, "/", '="fish completion"', "enter")
        text = screen_text(pilot)
        assert text.index("Shells") < text.index("Logs")
        assert "Now add fish completion." in in_view(pilot)
        assert underlined(pilot) == ["fish", "completion"]
        await press(pilot, "n")
        assert cursor_label(pilot) == "cat 2.log"
        assert "fish completion in log 2" in in_view(pilot)


async def test_the_matches_after_a_runs_best_are_one_key_away(shop):
    async with explore(shop) as pilot:
        await press(pilot, "/", "=fish", "enter")
        assert "7 matches in 2 runs, the best 4 of each" in screen_text(pilot)
        assert "cat 0.log" not in screen_text(pilot)
        await press(pilot, ".", "n")
        assert cursor_label(pilot) == "cat 0.log"


async def test_a_mistyped_filter_gets_a_hint(shop):
    async with explore(shop, (80, 24)) as pilot:
        await press(pilot, "/", "=kinds:prompt")
        assert "Did you mean kind:prompt?" in screen_text(pilot)


async def test_a_prompt_and_its_run_each_show_their_conversation_and_net_change(shop):
    async with explore(shop, node_id=shop.show("Make it two").node.id) as pilot:
        assert "It is two now." in in_view(pilot)
        await press(pilot, "o", "y")
        assert pilot.app.clipboard.endswith("-total = 1\n+total = 2")
        await press(pilot, "h", "h")
        assert "total = 0" in in_view(pilot)
        assert "total = 1" not in in_view(pilot)
        await press(pilot, "o", "tab", "G")
        for text in ("One is better.", "Edit cart.py +1 −1", "Make it two", "It is two now."):
            assert text in in_view(pilot)


async def test_the_place_in_a_conversation_outlasts_a_zoom_and_an_import(shop):
    async with explore(shop) as pilot:
        await press(pilot, "/", "=add fish", "enter", "escape", "tab", "z")
        assert "Now add fish completion." in in_view(pilot)
        shop.add("something else")
        await settle(pilot)
        assert "Now add fish completion." in in_view(pilot)


async def test_a_conversation_says_that_its_evidence_is_missing(shop, root):
    prompt = shop.show("Make it two").node.id
    (root / ".nooa/evidence.db").unlink()
    async with explore(shop, node_id=prompt) as pilot:
        assert "Its evidence is missing" in in_view(pilot)
