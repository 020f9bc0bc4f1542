import os
import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import every_byte, import_session, session, store_graph, write_lines
from tests.tui.support import cursor_label, explore, press, screen_text


async def test_finding_a_failure_and_reading_its_output(sample):
    async with explore(sample) as pilot:
        await press(pilot, "e", "o")
        assert cursor_label(pilot) == "pytest -q: 1 failed"
        assert "E       KeyError: None" in screen_text(pilot)
        await press(pilot, "y")
        assert pilot.app.clipboard.endswith("1 failed, 2 passed in 0.24s")
        first = pilot.app.screen.steps.node
        await press(pilot, "e")
        assert pilot.app.screen.steps.node.id != first.id
        await press(pilot, "E")
        assert pilot.app.screen.steps.node.id == first.id


async def test_the_next_failure_may_be_a_check_that_exited_well(project):
    run = session()
    run.bash("cat ci.log", "FAIL")
    run.bash("go test ./... | tail", "FAIL")
    run.bash("ls")
    import_session(project, run)
    async with explore(project) as pilot:
        await press(pilot, "e")
        assert cursor_label(pilot) == "go test ./... | tail: failed"


async def test_recording_a_fix(sample):
    target = sample.show("last:5")
    async with explore(sample, node_id=target.node.id) as pilot:
        await press(pilot, "f", "enter")
        assert "Say what the step should have done." in screen_text(pilot)
        await press(pilot, "=hide [/x] rate", "tab", "=why", "enter")
        assert "↳ fix: hide [/x] rate" in screen_text(pilot)
    fix = sample.show("hide [/x] rate")
    assert (fix.node.fix_of, fix.node.meta["summary"]) == (target.node.id, "why")
    assert fix.node.meta["impactFrom"] == "changes"
    answer = sample.impact(target.node.id).short_answer
    first = {*answer.changes, *(escape.step for escape in answer.escapes if escape.step)}
    assert {node.id for node in fix.relations["impacts"]} == first != set()


async def test_looking_around_and_cancelling_change_nothing(sample, root):
    def all_but_caches():
        return {name: data for name, data in every_byte(root).items() if "cache" not in name}

    before = all_but_caches()
    async with explore(sample) as pilot:
        await press(
            pilot, "e", "i", "f", "=x", "escape", "]", "]", "z", "z", "?", "escape", "4", "1"
        )
    assert all_but_caches() == before


async def test_folding_by_key_and_by_mouse(sample):
    async with explore(sample, node_id=sample.show("last:9").node.id) as pilot:
        assert "git diff --stat" not in screen_text(pilot)
        await press(pilot, "l")
        assert "git diff --stat" in screen_text(pilot)
        await press(pilot, "h", "h")
        assert cursor_label(pilot).startswith("Make the total")
        await press(pilot, "H")
        assert "› Make the total" not in screen_text(pilot)
        await pilot.click("#tree", offset=(2, 3))
        await pilot.pause()
        assert "› Make the total" in screen_text(pilot)


async def test_an_empty_store_creates_nothing_even_for_the_sample(project, root):
    async with explore(project) as pilot:
        await press(pilot, "t", "f", "i", "I")
        assert "No transcripts of this project" in screen_text(pilot)
        await press(pilot, "S")
        assert "SAMPLE" in screen_text(pilot)
        sample_root = pilot.app.session.project.root
    assert list(root.iterdir()) == []
    assert not sample_root.exists()


async def test_an_empty_store_imports_this_projects_transcripts(project, root):
    run = session()
    run.bash("make")
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", re.sub(r"\W|_", "-", str(root)))
    write_lines(folder / "s.jsonl", [record | {"cwd": str(root)} for record in run.records])
    async with explore(project) as pilot:
        await press(pilot, "I", "j")
        assert cursor_label(pilot) == "make"
    assert len(project.nodes()) == 1


async def test_the_theme_is_remembered(sample):
    async with explore(sample) as pilot:
        await press(pilot, "t")
    async with explore(sample) as pilot:
        assert pilot.app.theme == "replay-light"


async def test_the_palette_runs_a_screens_command(sample):
    async with explore(sample) as pilot:
        await press(pilot, "ctrl+p", "=next failure")
        await pilot.pause(0.5)
        await press(pilot, "enter")
        await pilot.pause(0.1)
        assert cursor_label(pilot) == "pytest -q: 1 failed"


@pytest.mark.slow
async def test_a_long_chain_opens_flat(project, root):
    ids = [f"s{number}" for number in range(100_000)]
    store_graph(root, ids, pairwise(ids))
    async with explore(project) as pilot:
        await press(pilot, "G")
        assert "▌  ○ s99999" in screen_text(pilot)


async def test_without_evidence_the_graph_opens_and_says_what_is_missing(project, root):
    run = session()
    run.bash("make")
    import_session(project, run)
    (root / ".nooa/evidence.db").unlink()
    async with explore(project) as pilot:
        await press(pilot, "j")
        assert "evidence is missing" in screen_text(pilot)


async def test_runs_of_an_earlier_year_say_so_and_failures_are_found_in_folded_runs(project):
    for at, run, error in (("2025-01-20", "old", "boom"), ("2026-01-20", "new", None)):
        project.at(at).add(f"step of {run}", run=run, error=error)
    async with explore(project) as pilot:
        text = screen_text(pilot)
        assert ("Jan 20, 2025" in text, "step of old" in text) == (True, False)
        await press(pilot, "e")
        assert cursor_label(pilot) == "step of old"
