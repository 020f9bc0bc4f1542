"""From a step or a finding to an adopted guard, and the forms on the way."""

import asyncio
import threading

import pytest

from replay_tui import ReplayRequest
from replay_tui.api.loop import Loop
from replay_tui.api.results.blame import Place
from tests.loop.scripted_calls import REFUSAL, bash, edit, record, skip
from tests.loop.support import decide, fail, run_pass, set_policy
from tests.support import calls, day
from tests.tui.support import cursor_label, explore, press, screen_text, settle
from tests.tui.test_hostile_text import HOSTILE, STEERING

SMALL = (80, 24)
POLICY = """
[config.no_push]
match = { command = "git push", path = "a\\nb" }
message = "Ask.\\nThen push."
guard = "warn"
params = { window = "9d" }
"""


@pytest.fixture
def skipping(project):
    record(project, skip("a"), skip("b", REFUSAL, failed=True), bash("git push"), skip("c"))
    return project


def candidate(pilot):
    return pilot.app.screen.report.candidate.config


async def go_to_field(pilot, field):
    pilot.app.screen.query_one(field).focus()
    await settle(pilot)


async def test_from_an_edit_to_an_adopted_guard_with_no_review(skipping):
    async with explore(skipping, SMALL, node_id=calls(skipping)[0].id) as pilot:
        await press(pilot, "g")
        assert "would have asked about 3 of 4 calls: 1 refused by a person" in screen_text(pilot)
        await press(pilot, "up", "tab", "=c.py")
        assert "would have asked about 2 of 4 calls" in screen_text(pilot)
        await go_to_field(pilot, "#guard")
        await press(pilot, "space", "enter")
        shown = screen_text(pilot)
        assert "1 refused · 1 kept" in shown
        assert "refused b.py + @pytest.mark.skip" in shown
        assert "cannot know what the agent would have done" in shown
        await press(pilot, "j", "j", "enter")
        assert cursor_label(pilot) == "Edit tests/a.py +1"
        await press(pilot, "escape", "A")
        assert "not enough evidence from reviews, so judge by those calls" in screen_text(pilot)
        assert "only after `replay-tui setup`" in screen_text(pilot)
        assert "no_skipped_tests" not in skipping.loop.policy().config
        await press(pilot, "ctrl+u", "=Dev", "enter")
        assert "✓ Adopted" in screen_text(pilot)
        assert "replay-tui setup" in screen_text(pilot)
        skipping.add("A new step leaves the confirmation in place")
        await press(pilot, "escape")
        assert "✓ Adopted" in screen_text(pilot)
    rule = skipping.loop.policy().config["no_skipped_tests"]
    assert (rule["guard"], rule["unless"]) == ("deny", {"path": "c.py"})


async def test_a_refused_adoption_says_why_and_shows_the_report_again(skipping):
    async with explore(skipping, SMALL, node_id=calls(skipping)[0].id) as pilot:
        await press(pilot, "g", "enter", "A", "ctrl+u", "enter")
        assert "give a name" in screen_text(pilot)
        assert "no_skipped_tests (candidate)" in screen_text(pilot)
    assert skipping.loop.policy().history == ()


@pytest.mark.parametrize("size", [SMALL, (160, 45)], ids=str)
@pytest.mark.slow
async def test_each_screen_from_a_bad_line_to_a_guard_shows_the_next_key(sample, size):
    async with explore(sample, size, screen="code", place=Place("src/cart.py", 22)) as pilot:
        assert "q quit" in screen_text(pilot)
        for hint in ("i impact", "g rule", "enter replay", "A adopt", "enter adopt"):
            assert hint in screen_text(pilot)
            await press(pilot, hint.split()[0])
        assert "replay-tui setup" in screen_text(pilot)
    arguments = {"file_path": "src/api.py", "old_string": "a", "new_string": "a  # type: ignore"}
    call = {"tool_name": "Edit", "tool_input": arguments, "cwd": str(sample.root)}
    answer = sample.hook("claude-code", {"hook_event_name": "PreToolUse"} | call)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"


async def test_g_leads_back_with_escape_and_to_the_top_where_there_is_no_call(skipping):
    async with explore(skipping, node_id=calls(skipping)[2].id) as pilot:
        history = pilot.app.screen
        await press(pilot, "g")
        assert "no_git_push" in screen_text(pilot)
        await press(pilot, "escape")
        assert (pilot.app.screen, history.steps.node) == (history, calls(skipping)[2])
        await press(pilot, "k", "k", "k")
        assert history.steps.node.kind == "prompt"
        await press(pilot, "g")
        assert (pilot.app.screen, history.steps.cursor) == (history, 0)
        await press(pilot, "G", "/", "=git")
        assert history.search_bar.field.value == "git"


@pytest.mark.parametrize(
    ("keys", "name"),
    [(["b"], "no_type_ignore"), (["2", "j"], "protect_")],
    ids=["code", "fixes"],
)
@pytest.mark.slow
async def test_g_drafts_from_the_step_of_a_line_or_of_a_fixs_list(sample, keys, name):
    async with explore(sample, node_id=sample.show("last:3").node.id) as pilot:
        await press(pilot, *keys, "g")
        assert pilot.app.screen.query_one("#name").value.startswith(name)


@pytest.mark.parametrize("keys", [[], ["i"]], ids=["in code", "from its impact"])
@pytest.mark.slow
async def test_g_on_an_ordinary_line_is_about_what_it_calls(sample, keys):
    async with explore(sample, screen="code", place=Place("src/cart.py", 23)) as pilot:
        await press(pilot, *keys, "g")
        assert pilot.app.screen.query_one("#name").value == "no_round"
        assert "round\\(" in screen_text(pilot)


async def test_g_works_on_a_line_that_no_step_wrote(sample, root):
    (root / "mine.py").write_text("import os  # noqa\n")
    async with explore(sample, screen="code", place=Place("mine.py", 1)) as pilot:
        await press(pilot, "g")
        assert pilot.app.screen.query_one("#name").value == "no_noqa"


async def test_adopting_during_a_replay_asks_when_the_replay_is_done(skipping):
    async with explore(skipping, screen="compare") as pilot:
        compare = pilot.app.screen
        compare.replay(ReplayRequest(config={"tool_failure": {"enabled": False}}))
        await compare.run_action("adopt")
        await settle(pilot)
        assert "Adopt this candidate?" in screen_text(pilot)


async def test_g_on_a_rules_finding_makes_it_a_guard_and_backspace_goes_back(skipping):
    set_policy(skipping, "[config.pushes]\nmatch = { command = 'git push' }\nseverity = 'high'")
    run_pass(skipping, 2)
    earlier = ReplayRequest(config={"tool_failure": {"enabled": False}})
    async with explore(skipping, screen="compare", request=earlier) as pilot:
        await press(pilot, "3")
        pilot.app.screen.findings.seek(lambda finding: finding.analyzer == "pushes", 0)
        await press(pilot, "g", "enter")
        assert candidate(pilot)["pushes"]["guard"] == "ask"
        assert candidate(pilot)["tool_failure"]["enabled"]
        await press(pilot, "backspace")
        assert not candidate(pilot)["tool_failure"]["enabled"]
        await press(pilot, "r")
        assert pilot.app.screen.pairs.has_focus


@pytest.mark.slow
async def test_what_is_wrong_with_a_rule_is_said_under_its_line(skipping):
    def line_under(name):
        lines = screen_text(pilot).splitlines()
        return next(lines[n + 1] for n, line in enumerate(lines) if f"│ {name} " in line)

    async with explore(skipping, SMALL, screen="compare") as pilot:
        await press(pilot, "n", "enter")
        assert "Give the rule a name" in line_under("name")
        assert "Give something to match" in line_under("command")
        await press(pilot, "=tool_failure", *["down"] * 4, "=skip(", "enter")
        assert "tool_failure is taken" in line_under("name")
        assert "match.added is not a valid pattern: missing )" in line_under("added")
        await press(pilot, "=s", *["down"] * 4, "backspace", "down", "down", "down", "=boom")
        assert "Set guard to off" in line_under("guard")
        await press(pilot, "ctrl+u")
        assert "✗" not in screen_text(pilot)
        await press(pilot, "enter")
        assert candidate(pilot)["tool_failures"]["match"] == {"added": "skip"}


async def test_keys_work_during_a_count_and_typing_cancels_it(skipping, monkeypatch):
    counted, has_begun, may_end = [], threading.Event(), threading.Event()
    try_rule = Loop.try_rule

    def held_up(loop, name, table, on_step):
        has_begun.set()
        may_end.wait(30)
        guard = try_rule(loop, name, table, on_step=on_step)
        counted.append(table["match"]["added"])
        return guard

    monkeypatch.setattr(Loop, "try_rule", held_up)
    async with explore(skipping, screen="compare") as pilot:
        await press(pilot, "n", *["down"] * 4)
        await pilot.press("s")
        assert await asyncio.to_thread(has_begun.wait, 30)
        await pilot.press(*"kipped")
        assert "skipped" in screen_text(pilot)
        assert "Counting…" in screen_text(pilot)
        may_end.set()
        await settle(pilot)
        assert "0 of 4 calls" in screen_text(pilot)
    assert counted == ["skipped"]


@pytest.mark.parametrize(("key", "shown"), [("A", "Adopt this"), ("escape", "No candidate yet")])
async def test_a_replay_shows_its_progress_and_takes_keys(skipping, monkeypatch, key, shown):
    is_under_way, may_end = threading.Event(), threading.Event()
    replay = Loop.replay

    def held_up(loop, request, on_step, progress):
        def pausing(done, total):
            progress(done, total)
            if done == 2:
                is_under_way.set()
                may_end.wait(30)

        return replay(loop, request, on_step=on_step, progress=pausing)

    async with explore(skipping, SMALL, node_id=calls(skipping)[0].id) as pilot:
        await press(pilot, "g")
        monkeypatch.setattr(Loop, "replay", held_up)
        await pilot.press("enter")
        assert await asyncio.to_thread(is_under_way.wait, 30)
        await pilot.pause()
        assert "Replaying… analyzer 3 of" in screen_text(pilot)
        await pilot.press(key)
        may_end.set()
        await settle(pilot)
        assert shown in screen_text(pilot)
        assert "Replaying" not in screen_text(pilot)


@pytest.mark.slow
async def test_the_form_edits_adds_and_takes_out_rules_and_keeps_the_rest(skipping):
    set_policy(skipping, POLICY)
    adopted = skipping.loop.policy().config["no_push"]
    async with explore(skipping, SMALL, screen="compare") as pilot:
        await press(pilot, "c", "up", "up", "space", "enter")
        assert candidate(pilot)["no_push"] == adopted
        await press(pilot, "e", "up", "up", "up", "ctrl+u", "enter")
        assert candidate(pilot)["no_push"] == adopted | {"match": {"command": "git push"}}
        await press(pilot, "c", "up", "enter", "=edits", "down", "space", "enter")
        assert candidate(pilot)["edits"]["match"] == {"kind": "edit"}
        assert candidate(pilot)["no_push"]["match"] == {"command": "git push"}
        await press(pilot, "c", "up", "up", "delete", "up", "delete", "enter")
        assert "edits" not in candidate(pilot)
        assert candidate(pilot)["no_push"]["enabled"] is False
        assert "no_push (incumbent)" in screen_text(pilot)


@pytest.mark.slow
async def test_patterns_to_ignore_are_added_checked_and_cleared(project):
    fail(project, day(1), 3, "Bash")
    set_policy(project, "[config.tool_failure]\nignore = ['boom']")
    async with explore(project, SMALL, screen="compare") as pilot:
        await press(pilot, "c")
        await go_to_field(pilot, "IgnoreField ExactInput")
        await press(pilot, "down", "=a, [b")
        assert "tool_failure.ignore is not a valid pattern" in screen_text(pilot)
        await press(pilot, "=]", "down", "=c ")
        assert "not a valid pattern" not in screen_text(pilot)
        await press(pilot, "enter")
        assert candidate(pilot)["tool_failure"]["ignore"] == ["boom", "a, [b]", "c "]
        await press(pilot, "c")
        await go_to_field(pilot, "IgnoreField ExactInput")
        await press(pilot, *["end", "ctrl+u", "down"] * 3, "enter")
        report = pilot.app.screen.report
        assert (report.incumbent.total.findings, report.candidate.total.findings) == (0, 1)


async def test_a_suggestion_opens_beside_the_incumbent_and_changes_nothing(project):
    fail(project, day(1), 3, "Bash")
    async with explore(project, SMALL, screen="compare") as pilot:
        await press(pilot, "S", "enter")
        assert "Nothing to suggest" in screen_text(pilot)
        decide(project, 2, run_pass(project, 2).findings[0], "rejected")
        await press(pilot, "escape", "S")
        assert "tool_failure.min_count 3 → 4" in screen_text(pilot)
        await press(pilot, "enter")
        assert "Better: the candidate avoids 1 rejected finding" in screen_text(pilot)
    assert project.loop.policy().history == ()


async def test_hostile_text_stays_text_in_a_rule_and_its_calls(project):
    record(project, edit(f"{HOSTILE}.py", "a", HOSTILE))
    async with explore(project, node_id=calls(project)[0].id) as pilot:
        drawn = ""
        for key in ("g", "enter", "c", "escape", "A"):
            await press(pilot, key)
            drawn += screen_text(pilot)
    assert "1 of 1 call" in drawn
    assert "[/x][bold]a" in drawn
    assert not STEERING.search(drawn)
