"""No transcript can crash a pane, or get anything but colour through to the terminal."""

import asyncio
import re
from contextlib import suppress

import pytest
from textual.worker import WorkerCancelled

from replay_tui.tui.render.detail import TABS
from tests.importers.formats.examples import EXAMPLES, OTHER_FORMS
from tests.importers.formats.support import load
from tests.support import import_session, session, shared_table
from tests.tui.support import explore, press, screen_text

STEERING = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
HOSTILE = (
    "[/x][bold]a[link=b] \x1b]0;title\x07\x1b[2J\x1b[?1049h\x9b1m\x00\u202eevil\ud83d &#27;[1m"
)
CASES = [
    *(f"corpus/{case['case']}" for case in shared_table("corpus/manifest.tsv")),
    *(f"more-agents/{case['case']}" for case in shared_table("more-agents/manifest.tsv")),
    *(f"awkward/{case['file']}" for case in shared_table("awkward/expected.tsv")),
]


@pytest.fixture(autouse=True)
def no_pause_before_commits(monkeypatch):
    monkeypatch.setattr("replay_tui.tui.widgets.detail_pane._SECONDS_BEFORE_COMMITS", 0)


async def pages_read(pilot):
    """Quicker than settling, which a walk over thousands of pages cannot afford."""
    while reading := [w for w in pilot.app.workers if w.group == "page" and not w.is_finished]:
        with suppress(WorkerCancelled):
            await reading[-1].wait()
        await asyncio.sleep(0)


async def walk(pilot):
    """Draw every row, and every tab for it. Gives all that was drawn."""
    screen = pilot.app.screen
    tree, drawn = screen.steps, []
    row = 0
    # Painting the whole screen between the pages would take most of the time.
    with pilot.app.batch_update():
        while row < tree.count:
            tree.move_to(row)
            tree.action_unfold()
            screen.describe()
            drawn.append(tree.render_line(row - tree.scroll_offset.y).text)
            for tab in TABS:
                screen.detail.action_tab(tab)
                await pages_read(pilot)
                drawn.append(screen.detail.text)
            row += 1
    await press(pilot, "home")
    assert row >= len(pilot.app.session.project.nodes())
    return "\n".join(drawn)


@pytest.fixture
def hostile(project):
    run = session(**{HOSTILE: HOSTILE})
    run.title(HOSTILE)
    run.prompt(HOSTILE)
    run.read(f"{HOSTILE}.py", HOSTILE)
    run.edit(f"{HOSTILE}.py", HOSTILE, HOSTILE * 2)
    run.result(run.call(HOSTILE, {HOSTILE: HOSTILE}), HOSTILE)
    for _ in range(3):
        run.bash(HOSTILE, f"\x1b[31mred\x1b[0m\n{HOSTILE}", 1)
    import_session(project, run)
    project.fix("last:1", HOSTILE, summary=HOSTILE, tags=[HOSTILE])
    project.loop.run()
    return project


async def test_hostile_text_stays_text_in_the_explorer(hostile):
    async with explore(hostile) as pilot:
        drawn = await walk(pilot)
        for keys in (
            ["j", "j", "j", "i"],
            ["f"],
            ["escape", "/", "=evil"],
            ["escape", "2"],
            ["3"],
            ["a", "m"],
            ["escape", "5"],
        ):
            await press(pilot, *keys)
            drawn += screen_text(pilot)
    assert "[/x][bold]a[link=b]" in drawn
    assert not STEERING.search(drawn)


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "show last:2",
        "show --format tree",
        "runs",
        "search evil",
        "diff last last",
        "loop queue",
        "memory list",
        "memory recall",
        "triage",
    ],
)
def test_hostile_text_stays_text_on_the_command_line(hostile, cli, command):
    ran = cli(*command.split())
    assert "][bold]a" in ran.out
    assert not STEERING.search(ran.out + ran.err)


async def test_a_line_of_five_megabytes_is_shown_by_its_ends(project):
    run = session()
    run.bash("cat big", "start" + "x" * 5_000_000 + "finish")
    import_session(project, run)
    async with explore(project) as pilot:
        await press(pilot, "j", "o")
        assert len(pilot.app.screen.detail.text) < 5000
        assert "finish" in pilot.app.screen.detail.text.replace("\n", "")


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
async def test_the_cursor_walks_a_real_transcript(project, shared, case):
    project.import_transcripts(shared / case)
    async with explore(project) as pilot:
        assert not STEERING.search(await walk(pilot))


@pytest.mark.slow
async def test_the_cursor_walks_an_example_of_every_format(project):
    for name, example in (EXAMPLES | OTHER_FORMS).items():
        load(project, example.text, f"{name}.json")
    async with explore(project) as pilot:
        assert "Edit cart.py +1 −1" in await walk(pilot)
