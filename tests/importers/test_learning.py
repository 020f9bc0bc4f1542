"""A run's title, model, branch and usage do not depend on how its transcript was imported."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence import Evidence
from replay_tui.importers.formats import FORMATS
from tests.importers.formats.support import beginnings, fresh_project, load
from tests.importers.formats.with_usage import LEARNING, claude_code, codex
from tests.releases.surface import copy_of, releases
from tests.support import day, session, unpacked_store

every_format = pytest.mark.parametrize("name", LEARNING)


def learned(project):
    (run,) = project.runs()
    return run.title, run.model, run.branch, run.usage, run.tokens, run.start_commit


def responses(project):
    with Evidence(project.root / ".nooa/evidence.db") as evidence:
        found = (each for run in project.runs() for each in evidence.responses_of(run.id))
        return [each for each in found if not each.is_repeat]


def test_every_format_is_tried():
    assert LEARNING.keys() == {known.name for known in FORMATS}


@every_format
def test_a_whole_transcript_gives_its_facts_and_usage(project, name):
    build, *facts, usage = LEARNING[name]
    assert load(project, build()).warnings == ()
    tokens = usage and usage.input + usage.cache_write + usage.output
    assert learned(project)[:5] == (*facts, usage, tokens)


@pytest.mark.slow
@every_format
def test_any_copies_in_any_order_give_the_answers_of_the_whole(project, root, name):
    whole = LEARNING[name][0]()
    load(project, whole)
    copies = st.lists(st.sampled_from(beginnings(whole)), max_size=3)

    @settings(max_examples=15)
    @given(copies, copies)
    def check(before, after):
        pieced = fresh_project(root)
        for records in (*before, whole, *after):
            load(pieced, records)
        assert learned(pieced) == learned(project)
        assert [r.usage for r in responses(pieced)] == [r.usage for r in responses(project)]

    check()


def test_separate_parts_in_either_order_give_the_answers_of_the_whole(project, root):
    whole = claude_code()
    load(project, whole)
    for cut in range(1, len(whole) - 3):
        parts = [whole[:cut], whole[cut:]]
        for order in (parts, parts[::-1]):
            pieced = fresh_project(root)
            for part in order:
                load(pieced, part)
            assert learned(pieced) == learned(project), cut


def test_a_later_part_does_not_title_the_run_with_its_own_first_prompt(project):
    run = session()
    run.prompt("First")
    run.prompt("Second")
    run.say("Done.")
    for part in (run.records[1:2], run.records[:1], run.records[2:]):
        load(project, part)
    assert project.runs()[0].title == "First"
    assert responses(project)[0].prompt == project.show("Second").node.id


def test_a_response_has_its_prompt_time_model_and_branch(project):
    load(project, claude_code())
    first, *_, last = responses(project)
    assert (first.id, first.prompt, first.model) == ("msg_1", project.nodes()[0].id, "model-1")
    assert (first.branch, last.branch) == ("main", "rounding")
    assert first.at_ms < day(1, 9, 1).timestamp() * 1000 <= last.at_ms


def test_a_response_that_two_runs_hold_counts_once_in_all(project):
    load(project, claude_code())
    alone = responses(project)
    load(project, [record | {"sessionId": "resumed"} for record in claude_code()[:-4]])
    assert [r.usage for r in responses(project)] == [r.usage for r in alone]
    assert "resumed" not in {r.run for r in responses(project)}


def test_importing_again_appends_nothing(project, root):
    def rows():
        with closing(sqlite3.connect(root / ".nooa/evidence.db")) as database:
            return [
                database.execute(f"SELECT * FROM {t}").fetchall()
                for t in ("run_facts", "responses")
            ]

    load(project, claude_code())
    before = rows()
    load(project, claude_code(), "copy.jsonl")
    load(project, claude_code()[:9], "older.jsonl")
    assert rows() == before


def test_the_command_gives_branch_commit_and_usage(project, cli):
    load(project, codex())
    (run,) = cli.json("runs")["runs"]
    assert (run["branch"], run["start_commit"], run["tokens"]) == ("rounding", "c0ffee", 840)
    assert run["usage"] == vars(Usage(500, 40, 1100, 300))


def test_a_title_is_redacted_and_may_hold_any_text(project):
    run = session()
    run.prompt("Hello")
    load(project, run.records)
    run.title("東 \ud800 use ghp_" + "a1B2" * 9)
    load(project, run.records)
    title = project.runs()[0].title
    assert (title[0], "a1B2" in title) == ("東", False)


def test_an_old_store_is_filled_in_by_importing_again(root):
    old = copy_of(next(release for release in releases() if release.name == "0.1.0"), root)
    before = old.runs()
    assert {run.usage for run in before} == {None}
    old.import_transcripts("transcripts")
    assert [(r.title, r.model, r.tokens) for r in old.runs()] == [
        (r.title, r.model, r.tokens) for r in before
    ]
    assert all(run.usage for run in old.runs() if run.tokens and run.agent == "claude-code")


def test_an_older_copy_does_not_take_back_a_title_that_only_the_graph_has(project, root):
    load(project, claude_code())
    (root / ".nooa/evidence.db").unlink()
    for count in (1, 6):
        load(project, claude_code()[:count])
        assert project.runs()[0].title == "Round it"


def test_forget_removes_what_the_run_learned(project, root):
    load(project, claude_code())
    load(project, codex(), "other.jsonl")
    renamed = {"type": "custom-title", "customTitle": "Zebrafinch"}
    load(project, [*claude_code(), renamed])
    project.forget(session().id, confirm=True)
    left = b"".join(unpacked_store(root).values())
    assert (b"Zebrafinch" in left, b"msg_1" in left) == (False, False)
    assert learned(project)[2:5] == ("rounding", Usage(500, 40, 1100, 300), 840)
