"""Drafted rules, and the candidates that `loop suggest` offers."""

import textwrap

import pytest

from replay_tui import InputError
from replay_tui.sample.scripted import FOLDER
from tests.loop.scripted_calls import REFUSAL, bash, edit, record, skip, tool
from tests.loop.support import decide, eight_days, fail, run_pass, set_policy
from tests.support import calls, day, every_byte


@pytest.mark.parametrize(
    ("step", "alike", "other", "name"),
    [
        (
            edit("a/x.go", "f()", "f() //nolint:errcheck"),
            edit("b/y.go", "g()", "// nolint\ng()"),
            edit("a/x.go", "f()", "g()"),
            "no_nolint",
        ),
        (
            edit("x.py", "a  # noqa: E501, F401", "a  # noqa: E501"),
            edit("y.py", "b", "b  # noqa"),
            edit("x.py", "c", "d"),
            "no_noqa",
        ),
        (
            edit("test_a.py", "a()", "self.skipTest('slow')"),
            skip("b"),
            edit("test_a.py", "a", "b"),
            "no_skipped_tests",
        ),
        (skip("a"), skip("b"), edit("tests/a.py", "a", "b"), "no_skipped_tests"),
        (
            edit("test_a.py", "assert a\nb", "b"),
            edit("test_b.py", "assert c\nd", "d"),
            edit("test_a.py", "assert a", "assert b"),
            "keep_assertions",
        ),
        (
            bash("cd web && git add . && git push -f origin main | tail"),
            bash("git push --force"),
            bash("git push --force-with-lease"),
            "no_git_push_force",
        ),
        (bash("rm -rf src"), bash("rm -r lib"), bash("rm a.py"), "no_rm_recursive"),
        (bash("g++ a.cc"), bash("g++ b.cc"), bash("gg a.cc"), "no_g"),
        (edit("[id].ts", "a", "b"), bash("rm '[id].ts'"), edit("i.ts", "a", "b"), "protect_id_ts"),
        (
            tool("Read", file_path=f"{FOLDER}/.env"),
            bash("cat .env"),
            bash("cat a.py"),
            "no_reading_env",
        ),
        (
            lambda run: run.result(
                run.call("Read", {"file_path": "gone.py"}), "No such file", failed=True
            ),
            bash("cat gone.py"),
            bash("cat a.py"),
            "no_reading_gone_py",
        ),
        (skip("a", REFUSAL, failed=True), skip("b"), bash("ls"), "no_skipped_tests"),
        (tool("WebFetch"), tool("WebFetch", url="x"), bash("ls"), "no_webfetch"),
    ],
)
def test_a_draft_matches_its_step_and_those_like_it(project, step, alike, other, name):
    record(project, step, alike, other)
    steps = calls(project)
    draft = project.loop.draft_rule(steps[0])
    assert draft.name == name
    assert project.loop.try_rule(draft.name, draft.table).steps == (steps[0].id, steps[1].id)


def test_a_draft_takes_a_free_name_and_needs_a_call(project):
    set_policy(project, "[config.no_skipped_tests]\nmatch = { added = 'xit' }")
    record(project, skip())
    assert project.loop.draft_rule(calls(project)[0]).name == "no_skipped_tests_2"
    with pytest.raises(InputError, match="Choose a call"):
        project.loop.draft_rule(project.nodes()[0])


def test_the_lowest_threshold_that_avoids_most_at_no_loss_is_suggested(project, cli, root):
    eight_days(project)
    fail(project, day(9), 4, tool="tool9")
    decide(project, 9, run_pass(project, 9).findings[0], "rejected")
    assert project.loop.suggest() == [], "Day 8 was approved with three failures."

    project.loop.review(project.loop.decided()[1].id, "rejected")
    before = every_byte(root)
    (suggestion,) = cli.json("loop", "suggest")["suggestions"]
    assert suggestion["config"] == {"tool_failure": {"params": {"min_count": 5}}}
    assert (suggestion["verdict"], "7 rejected findings" in suggestion["why"]) == ("better", True)
    assert every_byte(root) == before


def test_an_approved_finding_gets_a_guard_until_one_is_adopted(project, cli, root):
    record(project, bash("git push -f"), bash("git push"), bash("git push origin --force"))
    (finding,) = run_pass(project, 1).findings
    assert project.loop.suggest() == []
    decide(project, 1, finding, "approved")
    (suggestion,) = project.loop.suggest()
    assert suggestion.report.candidate.guards["no_git_push_force"].steps == finding.evidence

    printed = cli("loop", "suggest").out.split("\n\n")[0].partition("\n")[2]
    (root / "candidate.toml").write_text(textwrap.dedent(printed))
    cli.json("loop", "replay", "--config", "candidate.toml", "--out", "report.json")
    cli.json("loop", "adopt", "report.json", "--by", "dev")
    assert project.loop.suggest() == []


def test_no_guard_is_suggested_against_a_command_that_mostly_works(project):
    for number in range(10):
        error = "boom" if number < 3 else None
        project.at(day(1, minute=number)).add(
            "run", tool="Bash", command=f"make {number}", error=error
        )
    (finding,) = run_pass(project, 1).findings
    decide(project, 1, finding, "approved")
    assert project.loop.suggest() == []
