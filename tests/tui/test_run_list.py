"""The run list: its groups, columns and filter, and resuming a run from it."""

import os
import re
from pathlib import Path

import pytest

from tests.support import day, git, import_session, session, store_graph, write_lines
from tests.tui.support import cursor_label, explore, press, screen_text, settle

WIDE = (160, 45)


def scripted(root, title, start, branch="main"):
    """A run of one request and one command, in the project's folder."""
    run = session(title, start)
    run.prompt(title)
    run.bash(f"echo {title}")
    return placed(run, root, branch)


def placed(run, folder, branch="main"):
    for record in run.records:
        record.update(cwd=str(folder), gitBranch=branch)
        if record["type"] == "assistant":
            usage = {"input_tokens": 1_000_000, "output_tokens": 0}
            record["message"].update(id=record["uuid"], model="claude-haiku-4-5", usage=usage)
    return run


@pytest.fixture
def three_runs(project, root):
    """Each run has one response, of a million tokens at a dollar a million."""
    import_session(project, scripted(root, "Add coupons", day(9), "coupons"))
    import_session(project, scripted(root, "Move receipts", day(10), "receipts"))
    import_session(project, scripted(root, "Round coupons", day(10, 15), "coupons"))
    return project


def rows(pilot):
    """The rows in view, with single spaces and without the cursor."""
    tree = pilot.app.screen.steps
    lines = (tree.render_line(y).text for y in range(tree.size.height))
    return [" ".join(line[1:].split()) for line in lines if line[1:].strip()]


def titles(pilot):
    return re.findall(r"[▸▾] (\w+ \w+)", "\n".join(rows(pilot)))


async def test_it_opens_on_the_project_with_the_days_newest_first(three_runs):
    async with explore(three_runs, WIDE) as pilot:
        assert pilot.app.screen.steps.row.group.kind == "project"
        assert rows(pilot) == [
            "All runs 3 runs · $3.00",
            "Tue Feb 10 2 runs · $2.00",
            "▸ Round coupons coupons 15:00",
            "▸ Move receipts receipts 09:00",
            "Mon Feb 9 1 run · $1.00",
            "▸ Add coupons coupons 09:00",
        ]


async def test_grouping_by_branch_keeps_the_cursor_and_trades_the_column(three_runs):
    async with explore(three_runs, WIDE) as pilot:
        await press(pilot, "G", "l", "G", "v")
        assert rows(pilot)[1:4] == [
            "coupons 2 runs · $2.00",
            "▸ Round coupons Feb 10",
            "▾ Add coupons Feb 9",
        ]
        assert cursor_label(pilot) == "echo Add coupons"
        await press(pilot, "v")
        assert "Runs by checkout" in screen_text(pilot)
        await press(pilot, "v")
        assert "Runs by day" in screen_text(pilot)


async def test_a_day_folds_and_opens_for_a_step_in_it(three_runs):
    async with explore(three_runs) as pilot:
        await press(pilot, "G", "h", "h")
        assert rows(pilot)[-1] == "▸ Mon Feb 9 1 run · $1.00"
        await press(pilot, "/", "=echo add", "enter", "escape")
        assert cursor_label(pilot) == "echo Add coupons"


async def test_columns_give_way_to_the_title_as_the_pane_narrows(project, root):
    for number, branch in ((1, "a-long-name-for-a-branch"), (2, "main")):
        run = session(branch, day(1, number))
        run.prompt(f"Request number {number}, which takes many words")
        run.create("a.py", "x = 1\n" * 100 * number)
        for _ in range(number):
            run.bash("pytest", "1 failed" if number == 1 else "1 passed", 2 - number)
        import_session(project, placed(run, "/home/dev/shop", branch))
    async with explore(project, (200, 45)) as pilot:
        assert rows(pilot)[2].endswith("words main 02:00 ✓ +200 $3.00")
        await pilot.resize_terminal(100, 45)
        await settle(pilot)
        assert re.search(r"Request number 2, which .* ✓ \$3.00$", rows(pilot)[2])
        assert "02:00" not in rows(pilot)[2]


async def test_a_long_branch_loses_its_prefix_and_one_odd_agent_takes_no_room_from_titles(
    project, root
):
    import_session(project, scripted(root, "Add coupons", day(9), "feature/coupon-codes"))
    import_session(project, scripted(root, "Move receipts", day(9, 10), "fix/pdf"))
    project.at(day(8)).add("Deploy", run="by hand")
    async with explore(project, (80, 24)) as pilot:
        assert rows(pilot)[2:4] == [
            "▸ Move receipts fix/pdf $1.00",
            "▸ Add coupons coupon-codes $1.00",
        ]
        await pilot.resize_terminal(200, 45)
        await settle(pilot)
        assert rows(pilot)[3] == "▸ Add coupons feature/coupon-codes claude-code 09:00 $1.00"


async def test_the_footer_suits_the_row_and_fits_a_narrow_screen(three_runs):
    def footer():
        return screen_text(pilot).splitlines()[-1].split()

    async with explore(three_runs, (80, 24)) as pilot:
        assert "filter" in footer() and "impact" not in footer() and footer()[-1] == "quit"
        await press(pilot, "G", "l", "j")
        assert "filter" not in footer() and "impact" in footer() and footer()[-1] == "quit"
        assert "resume" in footer()


async def test_leaving_a_search_that_found_nothing_puts_the_cursor_back(three_runs):
    async with explore(three_runs) as pilot:
        await press(pilot, "G", "l", "j")
        before = cursor_label(pilot)
        await press(pilot, "slash", "=echo", "=zzz")
        assert "No step matches" in screen_text(pilot)
        await press(pilot, "escape")
        assert cursor_label(pilot) == before


async def test_runs_without_a_time_and_steps_of_no_run_come_last(project, root):
    def step(label, at, **meta):
        return {"id": label, "label": label, "createdAt": at, "meta": meta}

    steps = [
        step("a", "2025-12-31T09:00:00Z", run="old"),
        step("b", "2026-01-02T09:00:00Z", run="new"),
        step("c", "2026-02-01T09:00:00Z", run="undated", timeUnknown=True),
        step("loose", "2026-02-02T09:00:00Z"),
    ]
    store_graph(root, steps)
    async with explore(project) as pilot:
        headings = [row.removesuffix(" 1 run") for row in rows(pilot)[1::2]]
        assert headings == ["Fri Jan 2", "Wed Dec 31, 2025", "Time unknown", "Steps of no run"]


async def test_a_run_about_another_repository_is_marked(project, root, tmp_path):
    for folder in (root, tmp_path / "other"):
        git("init", "-q", str(folder))
        git("-C", str(folder), "commit", "-q", "--allow-empty", "-m", f"Start {folder.name}")
    import_session(project, scripted(root, "Ours here", day(1)))
    import_session(project, scripted(tmp_path / "other", "Theirs there", day(2)))
    async with explore(project) as pilot:
        assert [row for row in rows(pilot) if "▸" in row] == ["▸ ↗ Theirs there", "▸ Ours here"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("round", ["Round coupons"]),
        ("branch:coup", ["Round coupons", "Add coupons"]),
        ("since:2026-02-10 agent:claude", ["Round coupons", "Move receipts"]),
        ("agent:codex", []),
    ],
)
async def test_the_filter_lists_the_matching_runs_until_escape(three_runs, text, expected):
    async with explore(three_runs) as pilot:
        await press(pilot, "F", f"={text}", "enter")
        assert titles(pilot) == expected
        assert rows(pilot)[0].startswith(f"Matching runs {len(expected)} run")
        await press(pilot, "escape")
        assert len(titles(pilot)) == 3


async def test_a_faulty_filter_says_why_and_a_sound_one_takes_in_new_runs(three_runs, root):
    async with explore(three_runs) as pilot:
        await press(pilot, "F", "=since:x")
        assert "is not a time" in screen_text(pilot)
        await press(pilot, "escape", "F", "=receipts", "enter")
        import_session(three_runs, scripted(root, "Print receipts", day(11)))
        await settle(pilot)
        assert titles(pilot) == ["Print receipts", "Move receipts"]


async def test_a_match_in_a_run_that_is_filtered_out_lifts_the_filter(three_runs):
    async with explore(three_runs) as pilot:
        await press(pilot, "F", "=receipts", "enter", "/", "=echo add", "enter")
        assert cursor_label(pilot) == "echo Add coupons"
        assert not pilot.app.screen.filter_bar.display


async def test_a_new_run_leaves_the_cursor_on_the_project(three_runs, root):
    async with explore(three_runs) as pilot:
        import_session(three_runs, scripted(root, "Print receipts", day(11)))
        await settle(pilot)
        assert pilot.app.screen.steps.row.group.kind == "project"
        assert rows(pilot)[2].startswith("▸ Print receipts")


async def test_unfolding_every_run_opens_each_as_it_comes_into_view(project):
    for number in range(40):
        project.at(day(1, 9, number)).add(f"step {number}.", run=f"run {number}")
    async with explore(project, (80, 24)) as pilot:
        await press(pilot, "L")
        assert "step 39." in screen_text(pilot)
        assert not [row for row in rows(pilot) if row.startswith("▸")]
        assert pilot.app.screen.steps.count < 60
        await press(pilot, "G", "G")
        assert cursor_label(pilot) == "step 0."
        await press(pilot, "H", "g")
        assert pilot.app.screen.steps.count == 42


async def test_the_resume_command_is_copied_from_any_step_with_a_word_if_its_file_is_gone(
    project, root
):
    run = session()
    with run.agent("Look around", "Look", "Done"):
        run.bash("ls")
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", re.sub(r"\W|_", "-", str(root)))
    own_file = write_lines(folder / f"{run.id}.jsonl", placed(run, root).records)
    project.import_transcripts(own_file)
    async with explore(project, WIDE, node_id=project.show("ls").node.id) as pilot:
        await press(pilot, "r")
        assert pilot.app.clipboard == f"cd {root} && claude --resume {run.id}"
        assert "own file is gone" not in screen_text(pilot)
        own_file.unlink()
        await press(pilot, "home", "r")
        assert "own file is gone" in screen_text(pilot)


async def test_there_is_nothing_to_resume_on_a_heading_or_in_a_run_added_by_hand(project):
    for run in ("one", "two"):
        project.add("step", run=run)
    async with explore(project) as pilot:
        await press(pilot, "r")
        assert "Move to a run" in screen_text(pilot)
        await press(pilot, "G", "r")
        assert "no resume command" in screen_text(pilot)
        assert not pilot.app.clipboard
