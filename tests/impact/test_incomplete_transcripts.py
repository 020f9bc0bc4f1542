"""Blame, impact and undo on transcripts that record no results, no folder or no times."""

import pytest

from tests.blame.support import CART, RATE, Team, add_rate, overwrite, started
from tests.impact.undo.support import applied
from tests.support import calls

FIELDS = {"results": (), "folder": ("cwd",), "times": ("timestamp",), "all": ("cwd", "timestamp")}


def is_result(record):
    return "tool_use_id" in record["message"]["content"][0]


def without_results_and(fields):
    """Give a transform that leaves a run's prompts and calls, without these fields."""

    def strip(run):
        run.records = [record for record in run.records if not is_result(record)]
        parent = None
        for record in run.records:
            record["parentUuid"], parent = parent, record["uuid"]
            for field in fields:
                del record[field]
            if "cwd" in fields and record["type"] == "assistant":
                arguments = record["message"]["content"][-1].get("input", {})
                if "file_path" in arguments:
                    arguments["file_path"] = arguments["file_path"].rpartition("/")[2]
        return run

    return strip


@pytest.fixture(params=FIELDS)
def team(request, project):
    return started(project, without_results_and(FIELDS[request.param]))


def edits(project):
    return [call for call in calls(project) if call.kind == "edit"]


def test_an_edit_without_a_result_counts_where_the_repository_bears_it_out(team, project):
    def work(run):
        add_rate(run)
        run.edit("cart.py", "return subtotal", "return subtotal * (1 - coupon_rate('TEN'))")
        run.bash("pytest -q", "1 passed in 0.01s")

    team.agent("rate", work)
    commit = team.commit("Add coupons")
    rate, use = edits(project)
    assert {call.status for call in calls(project)} == {"unknown"}

    assert team.writers("cart.py:1-4") == ["rate"] * 4
    assert [run.id for run in project.show_commit(commit).runs] == [rate.run]
    assert {hunk.check for hunk in project.review(commit).files[0].hunks} == {"unknown"}

    answer = project.impact(rate.id).short_answer
    assert (answer.standing[0].start, answer.changes) == (1, (use.id,))
    assert [escape.ref for escape in answer.escapes] == [commit]
    assert applied(project, project.undo_run(rate.run)) == CART


def test_an_edit_without_a_result_that_never_happened_is_not_believed(team, project):
    team.agent("rate", lambda run: run.edit("cart.py", "def no_such_function(", RATE))
    [edit] = edits(project)

    assert team.writers("cart.py") == [None] * 3
    assert project.impact(edit.id).short_answer.standing == ()
    assert project.undo_patch(edit.id).patch == ""


def test_a_failed_attempt_does_not_keep_its_retry_from_being_undone(team, project):
    def work(run):
        run.edit("cart.py", "def total(goods):", RATE + "\n\ndef total(goods):")
        add_rate(run)

    run = team.agent("rate", work)
    undo = project.undo_run(run.id)
    assert (undo.steps, list(undo.skipped)) == ((edits(project)[1].id,), ["cart.py"])
    assert applied(project, undo) == CART


def test_an_edit_without_a_result_that_a_person_changed_is_still_a_conflict(team, project):
    def work(run):
        add_rate(run)
        run.edit("cart.py", "return subtotal", "return round(subtotal, 2)")

    run = team.agent("rate", work)
    team.replace("cart.py", "return 0", "return None")
    assert list(project.undo_run(run.id).conflicts) == ["cart.py"]


def test_a_rewrite_does_not_take_a_line_that_an_earlier_step_saw(team):
    summing = "    subtotal = sum(item.price for item in items)\n"

    def work(run):
        run.edit("cart.py", summing, "    items = list(filter(None, items))\n" + summing)
        overwrite(run, "cart.py", RATE + run.files["cart.py"], records_the_file=False)

    # Without a commit to date the line, only the order of the steps shows that it is older.
    (team.root / ".git").rename(team.root.parent / "git")
    team.agent("rate", work)
    assert team.writers("cart.py:6-7") == ["rate", None]


def test_a_step_without_a_time_is_not_dated_by_its_import(project):
    team = Team(project, without_results_and(["timestamp"]))
    team.write("cart.py", CART)

    def work(run):
        add_rate(run)
        run.edit("cart.py", "return subtotal", "return subtotal * (1 - coupon_rate('TEN'))")

    team.agent("rate", work)
    team.commit("Add coupons")
    team.replace("cart.py", "/ 100", "/ 1000")
    commit = team.commit("Fix the rate")
    fix = project.fix(edits(project)[0].id, "Wrong scale", impact_from="changes", commit=commit)

    brief = project.triage.brief(fix.node.id)
    assert "uses coupon_rate" in brief.replace("\\", "")
    assert "after the fix" not in brief
    assert "2026-03-01" not in brief
