"""The Code screen, on real repositories."""

import threading

import pytest

from replay_tui import Project
from replay_tui.api.results.blame import Place
from replay_tui.api.snapshot import Snapshot
from replay_tui.cli.commands import explorer
from tests.blame.support import CART, Team, add_rate
from tests.support import NOW, git, import_session, session
from tests.tui.support import cursor_label, explore, press, screen_text, settle
from tests.tui.test_hostile_text import HOSTILE, STEERING

TAX = "def tax_for(amount):\n    return amount * STANDARD_RATE\n"
LEGACY = "def legacy_total(items):\n    return sum(price_of(item) for item in items)\n"


def add_checked_rate(run):
    add_rate(run)
    run.edit("cart.py", "return subtotal", "return round(subtotal, ndigits=2)")
    run.bash("pytest -q", "3 passed")


def add_failing_tax(run):
    run.create("tax.py", TAX, why="Tax is owed too.")
    run.bash("pytest -q", "1 failed", 1)


@pytest.fixture
def team(project):
    """A branch with a checked change, one whose check failed, and a person's."""
    team = Team(project)
    team.write("cart.py", CART)
    team.write("legacy.py", LEGACY)
    team.commit("Start")
    git("switch", "--quiet", "--create", "coupons")
    team.agent("rate", add_checked_rate)
    team.commit("Add the rate")
    team.agent("tax", add_failing_tax)
    team.write("a note.txt", "Typed by a person.\n")
    return team


def place(pilot):
    return "{}:{}".format(*pilot.app.screen.place)


def listed(pilot):
    return [getattr(row, "path", row) for row in pilot.app.screen.files.rows]


async def test_the_branch_opens_on_what_deserves_a_look(team):
    async with explore(team.project, screen="code") as pilot:
        assert listed(pilot) == [
            *("Last check failed", "tax.py", "Tested", "cart.py"),
            *("Little or nothing recorded", "a note.txt"),
        ]
        assert "✗  + def tax_for" in screen_text(pilot)
        for text in ("Do the tax work", "Tax is owed too.", "pytest -q: 1 failed", "not committed"):
            assert text in screen_text(pilot)


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
@pytest.mark.slow
async def test_keys_go_from_hunk_to_hunk_across_files(team, size):
    async with explore(team.project, size, screen="code") as pilot:
        stops = []
        for key in "nnnnNNN":
            await press(pilot, key)
            stops.append(place(pilot))
        cart, note = ["cart.py:1", "cart.py:9"], "a note.txt:1"
        assert stops == [*cart, note, note, *cart[::-1], "tax.py:1"]
        await press(pilot, "n", "n")
        assert "−     return subtotal" in screen_text(pilot)
        assert "✓  +     return round(subtotal" in screen_text(pilot)
        assert "Add the rate" in screen_text(pilot)


async def test_a_file_opens_on_its_worst_line_and_a_key_goes_to_the_next_concern(team):
    def add_unchecked(run):
        run.edit("cart.py", "ndigits=2)\n", "ndigits=2)\n\n\nSHIPPING_FLAT_RATE = 4.95\n")

    team.agent("shipping", add_unchecked)
    async with explore(team.project, screen="code") as pilot:
        assert listed(pilot)[2:4] == ["Not checked", "cart.py"]
        for key, expected in [("]", "cart.py:10"), ("E", "tax.py:1"), ("e", "cart.py:10")]:
            await press(pilot, key)
            assert place(pilot) == expected


async def test_a_linted_change_is_not_called_tested(team, cli):
    def add_linted(run):
        run.create("shipping.py", "SHIPPING_FLAT_RATE = 4.95\n")
        run.bash("ruff check .", "All checks passed!")

    team.commit()
    team.agent("shipping", add_linted)
    team.commit()
    async with explore(team.project, screen="code") as pilot:
        await press(pilot, "r", "=HEAD", "enter")
        assert listed(pilot) == ["Only linted or built", "shipping.py"]
        assert "+1 ○" in screen_text(pilot)
    assert "Only linted or built\n  ○ shipping.py:1" in cli("review", "HEAD").out
    assert cli.json("review", "HEAD")["files"][0]["status"] == "untested"


async def test_a_check_after_a_sliver_of_a_change_does_not_make_it_checked(team):
    by_hand = "".join(f"LIMIT_{number} = {number}\n" for number in range(20))
    team.write("cart.py", (team.root / "cart.py").read_text() + by_hand)
    async with explore(team.project, screen="code") as pilot:
        assert listed(pilot)[2:4] == ["Little or nothing recorded", "cart.py"]


async def test_another_range_is_read_in_its_own_commit_and_a_wrong_one_changes_nothing(team):
    team.replace("cart.py", "def total(", "def sum_up(")
    async with explore(team.project, screen="code") as pilot:
        await press(pilot, "r", "=HEAD", "enter")
        assert listed(pilot) == ["Tested", "cart.py"]
        assert "def total(" in screen_text(pilot)
        await press(pilot, "r", "=--nothing", "enter")
        assert "No commit is named '--nothing'" in screen_text(pilot)
        assert listed(pilot) == ["Tested", "cart.py"]


async def test_asking_for_the_branch_again_reads_the_open_file_again(team):
    async with explore(team.project, screen="code") as pilot:
        team.replace("tax.py", "STANDARD_RATE", "STANDARD_RATES")
        await press(pilot, "r", "enter")
        assert "STANDARD_RATES" in screen_text(pilot)


async def test_a_deleted_file_shows_its_lines_and_the_step_that_deleted_it(team):
    team.agent("tidy", lambda run: run.bash("rm legacy.py"))
    (team.root / "legacy.py").unlink()
    async with explore(team.project, screen="code") as pilot:
        await press(pilot, "/", "=legacy", "enter")
        assert "− def legacy_total" in screen_text(pilot)
        await press(pilot, "enter")
        assert cursor_label(pilot) == "rm legacy.py"


async def test_typing_finds_a_file_and_a_line(team):
    team.write("docs/cart/index.md", "Carts\n")
    async with explore(team.project, screen="code") as pilot:
        await press(pilot, "/", "=cart")
        assert listed(pilot) == ["cart.py", "docs/cart/index.md"]
        await press(pilot, "down", "enter")
        assert place(pilot) == "docs/cart/index.md:1"
        await press(pilot, "/", "=legacy:2", "enter")
        assert place(pilot) == "legacy.py:2"
        assert "No recorded step wrote" in pilot.app.screen.page.text
        await press(pilot, "/", "=:1", "enter", "y")
        assert pilot.app.clipboard == "legacy.py:1"
        await press(pilot, "/", "=zzz")
        assert "No file was found" in screen_text(pilot)


async def test_from_a_line_to_its_step_its_check_and_its_impact_and_back(team):
    async with explore(team.project, screen="code", place=Place("cart.py", 2)) as pilot:
        for key, label, shown in [
            ("enter", "Edit cart.py", "Wrote cart.py:2"),
            ("c", "pytest -q", "The check after"),
            ("i", "Edit cart.py", "Impact of"),
        ]:
            await press(pilot, key)
            assert cursor_label(pilot).startswith(label)
            assert shown in screen_text(pilot)
            await press(pilot, "escape")
            assert place(pilot) == "cart.py:2"


async def test_a_line_that_a_fix_replaced_leads_to_the_step_that_wrote_it(team):
    team.commit()
    team.replace("tax.py", "amount * STANDARD_RATE", "fair_share_of(amount)")
    team.commit("Fix the tax")
    async with explore(team.project, screen="code", range="HEAD") as pilot:
        await press(pilot, "enter", "up")
        assert "The range removed this line." in screen_text(pilot)
        await press(pilot, "enter")
        assert cursor_label(pilot).startswith("Write tax.py")
        assert "Wrote tax.py:2" in screen_text(pilot)


async def test_a_fix_is_recorded_from_a_line(team):
    async with explore(team.project, screen="code", place=Place("cart.py", 2)) as pilot:
        await press(pilot, "f", "=reject unknown codes", "enter")
        assert "reject unknown codes" in pilot.app.screen.page.text
        assert place(pilot) == "cart.py:2"
    writer = team.project.blame_lines("cart.py:2").lines[0].step
    assert team.project.show("reject unknown codes").node.fix_of == writer


async def test_an_edit_leads_to_its_lines_today_even_in_another_file(team):
    step = team.project.blame_lines("tax.py").lines[0].step
    (team.root / "tax.py").unlink()
    team.write("money.py", f"import decimal\n\n{TAX}")
    async with explore(team.project, node_id=step) as pilot:
        await press(pilot, "b")
        assert (listed(pilot), place(pilot)) == (["money.py"], "money.py:3")
        assert "→ ◆ def tax_for" in screen_text(pilot)
        (team.root / "money.py").unlink()
        await press(pilot, "escape", "b")
        assert pilot.app.current_mode == "history"
        assert "No line that this step wrote stands" in screen_text(pilot)


async def test_a_forgotten_run_leaves_the_screen(team):
    async with explore(team.project, screen="code", place=Place("tax.py", 2)) as pilot:
        assert "Do the tax work" in screen_text(pilot)
        Project(team.root, now=NOW).forget("last", confirm=True)
        await settle(pilot)
        assert "Do the tax work" not in screen_text(pilot)
        assert place(pilot) == "tax.py:2"
        assert "Last check failed" not in listed(pilot)


async def test_keys_work_while_a_range_is_read_and_escape_stops_it(team, monkeypatch):
    stopped = threading.Event()

    def endless(self, text, on_step):
        try:
            while not stopped.wait(0.01):
                on_step()
        finally:
            stopped.set()

    monkeypatch.setattr(Snapshot, "review", endless)
    async with explore(team.project) as pilot:
        await pilot.press("6")
        while "Reading the branch" not in screen_text(pilot):
            await pilot.pause()
        await press(pilot, "escape")
        assert stopped.wait(10)
        assert "legacy.py" in listed(pilot)


async def test_a_key_for_a_line_says_that_the_file_is_still_being_read(team, monkeypatch):
    may_end, read = threading.Event(), Snapshot.source

    def held_up(*arguments):
        may_end.wait(10)
        return read(*arguments)

    async with explore(team.project, screen="code", place=Place("cart.py", 1)) as pilot:
        monkeypatch.setattr(Snapshot, "source", held_up)
        await pilot.press("right_square_bracket", "i")
        may_end.set()
        await settle(pilot)
        assert "The file is still being read." in screen_text(pilot)


@pytest.mark.parametrize("has_git", [False, True])
async def test_without_git_or_commits_lines_are_still_traced(project, root, has_git):
    if has_git:
        git("init", "--quiet")
    run = session()
    run.prompt("Add the tax")
    run.create("tax.py", TAX)
    import_session(project, run)
    (root / "tax.py").write_text(TAX)
    async with explore(project, screen="code") as pilot:
        assert place(pilot) == "tax.py:1"
        assert "Add the tax" in pilot.app.screen.page.text
        assert ("no git repository" in screen_text(pilot)) != has_git
        await press(pilot, "r", "enter")
        assert ("This needs git" in screen_text(pilot)) != has_git


@pytest.mark.parametrize(
    ("content", "said"),
    [("\0\1", "is a binary file"), ("x\n" * 2_200_000, "too large"), ("", "The file is empty")],
    ids=["binary", "huge", "empty"],
)
@pytest.mark.slow
async def test_a_file_without_lines_to_show_says_why(team, content, said):
    team.write("-odd file", content)
    async with explore(team.project, screen="code", place=Place("-odd file")) as pilot:
        assert said in screen_text(pilot)
        await press(pilot, "enter", "i", "f", "c", "l", "[")
        assert pilot.app.current_mode == "code"


async def test_hostile_source_stays_text(team):
    text = HOSTILE.replace("\0", "").replace("\ud83d", "")
    name = text.replace("/", "") + ".py"

    def write(run):
        run.title(HOSTILE)
        run.prompt(HOSTILE)
        run.create(name, f"{text}\n{'long ' * 100}end\n", why=HOSTILE)

    team.agent("odd", write)
    team.commit(text)
    async with explore(team.project, (200, 40), screen="code", place=Place(name)) as pilot:
        drawn = screen_text(pilot)
        await press(pilot, "tab")
        drawn += screen_text(pilot)
        await press(pilot, "escape", *"l" * 28)
        assert "long end" in screen_text(pilot)
    assert drawn.count("[/x][bold]a[link=b]") >= 8
    assert not STEERING.search(drawn)


@pytest.mark.parametrize(
    ("name", "screen", "opened"),
    [
        ("last:1", "history", None),
        ("rates.py:2", "code", Place("lib/rates.py", 2, 2)),
        ("cart.py", "code", Place("cart.py")),
    ],
)
def test_ui_takes_a_node_or_a_file(team, cli, monkeypatch, name, screen, opened):
    openings = []
    team.write("lib/rates.py", TAX)
    monkeypatch.chdir("lib")
    monkeypatch.setattr(explorer, "_require_terminal", lambda invocation: None)
    monkeypatch.setattr(explorer, "_explore", lambda project, opening: openings.append(opening))
    assert cli("ui", name).code == 0
    assert (openings[0].screen, openings[0].place) == (screen, opened)
    assert "Nor is it a file" in cli("ui", "nothing.py").err


@pytest.mark.parametrize("name", ["HEAD", "main..coupons"])
async def test_ui_opens_a_commit_or_a_range(team, cli, monkeypatch, name):
    openings = []
    monkeypatch.setattr(explorer, "_require_terminal", lambda invocation: None)
    monkeypatch.setattr(explorer, "_explore", lambda project, opening: openings.append(opening))
    assert cli("ui", name).code == 0
    async with explore(team.project, **vars(openings[0])) as pilot:
        assert listed(pilot) == ["Tested", "cart.py"]


async def test_what_a_review_could_not_know_is_said(team):
    (team.root / ".nooa/policy.toml").write_text("[config")
    async with explore(team.project, screen="code") as pilot:
        assert "Findings are left out." in screen_text(pilot)


async def test_a_test_that_a_person_weakened_is_listed_as_such(team):
    team.write("test_cart.py", "def test_total():\n    assert total([]) == 0\n")
    team.commit()
    team.replace("test_cart.py", "assert total([]) == 0", "total([])")
    team.commit()
    async with explore(team.project, screen="code", range="HEAD") as pilot:
        assert listed(pilot) == ["Tests weakened", "test_cart.py"]
        assert "an assertion was removed" in screen_text(pilot)
