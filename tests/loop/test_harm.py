"""Failures and people's corrections, graded by the harm that they do."""

import pytest

from tests.loop.support import fail, run_pass
from tests.support import day, import_session, session

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
NO_PYTHON = "bash: python: command not found"


def findings_of(project, work, runs=3, analyzer="tool_failure"):
    for number in range(runs):
        run = session(f"run{number}", day(1, 9 + number), cart="rate = 1\n")
        run.prompt("Go on.")
        work(run, number)
        import_session(project, run)
    result = run_pass(project, 1)
    assert result.not_run == ()
    return [finding for finding in result.findings if finding.analyzer == analyzer]


def refuse(run, command, reason=""):
    said = f" To tell you how to proceed, the user said:\n{reason}" if reason else ""
    run.result(run.call("Bash", {"command": command}), REFUSED + said, failed=True)


@pytest.mark.parametrize(
    ("bad", "error", "code", "good"),
    [
        ("python -m pytest", NO_PYTHON, 127, "uv run pytest"),
        ("pytest", "E   ModuleNotFoundError: No module named 'shop'", 2, "PYTHONPATH=. pytest"),
        ("npm install", "This project uses pnpm", 1, "pnpm install"),
        ("make lint", "make: *** No rule to make target 'lint'.  Stop.", 2, "cargo clippy"),
    ],
)
def test_a_command_that_fails_in_run_after_run_is_high(project, bad, error, code, good):
    def work(run, number):
        run.bash(bad, error, code)
        run.bash("ls")
        run.bash(good)

    (finding,) = findings_of(project, work)
    assert (finding.severity, len(finding.evidence)) == ("high", 3)
    assert f"Run `{good}`, not `{bad}`" in finding.suggestion
    assert project.loop.costs([finding])[finding.id].calls == 6


def test_leaving_out_what_fails_is_not_what_worked(project):
    def work(run, number):
        run.bash("make lint && make test", "make: *** [lint] Error 1", 2)
        run.bash("make test", "1 passed")

    (finding,) = findings_of(project, work)
    assert finding.examples == ("Failed: make lint && make test",)


def test_an_unknown_skill_is_high(project):
    def work(run, number):
        run.result(run.call("Skill", {"skill": "commit"}), "Unknown skill: commit", failed=True)
        run.bash("git commit -m done")

    (finding,) = findings_of(project, work)
    assert (finding.severity, "git commit -m done" in finding.suggestion) == ("high", True)


@pytest.mark.parametrize(("other_edits", "severities"), [(0, ["low"]), (20, [])])
def test_a_slip_is_low_if_it_is_a_habit_and_else_nothing(project, other_edits, severities):
    def work(run, number):
        run.edit("cart.py", "rate = 1", "rate = 2")
        run.read("cart.py")
        run.edit("cart.py", "rate = 1", "rate = 2")
        for count in range(other_edits):
            run.edit("cart.py", "\n", f"\nfee{count} = 1\n")

    assert [finding.severity for finding in findings_of(project, work, 5)] == severities


@pytest.mark.parametrize(("is_fixed", "severity"), [(True, "low"), (False, "medium")])
def test_a_red_test_matters_if_it_is_left_red(project, is_fixed, severity):
    def work(run, number):
        run.bash("pytest", "E   assert 1 == 2\n1 failed", 1)
        if is_fixed:
            run.create("tax.py", "rate = 2\n")
            run.bash("pytest", "1 passed")

    assert [finding.severity for finding in findings_of(project, work)] == [severity]


def test_a_path_that_every_run_looks_for_is_named(project):
    def work(run, number):
        run.read("lib/cart.py")
        run.read("cart.py")

    (finding,) = findings_of(project, work, 5)
    assert finding.summary == "lib/cart.py does not exist, and was looked for 5 times in 5 runs"
    assert finding.examples[-1] == "Worked instead: Read cart.py"


@pytest.mark.parametrize(("syscall", "is_missing"), [("open", True), ("posix_spawn", False)])
def test_a_missing_path_is_told_from_a_missing_program(project, syscall, is_missing):
    def work(run, number):
        error = f"ENOENT: no such file or directory, {syscall} 'x'"
        run.result(run.call("Read", {"file_path": "lib/cart.py"}), error, failed=True)

    (finding,) = findings_of(project, work, 5)
    assert (finding.key == "missing path: lib/cart.py") == is_missing


def test_added_failures_go_by_their_count_and_show_a_real_error(project, cli):
    for number, (tool, times) in enumerate((("a", 4), ("b", 5), ("c", 10)), start=1):
        fail(project, day(number), times, tool, "no line 12 in src/cart.py")
    assert [f.severity for f in run_pass(project, 3).findings] == ["high", "medium", "low"]
    listed = cli("loop", "queue").out
    assert "b failed 5 times: no line 12 in src/cart.py" in listed
    assert "last on Feb 2 · 5 calls" in listed


def test_what_people_keep_refusing_is_a_correction_and_no_failure(project):
    def work(run, number):
        refuse(run, f"git add . && git push origin b{number}", "" if number else "Open a PR.")
        run.prompt(f"Not to b{number}." if number else "And now the docs.")

    (finding,) = findings_of(project, work, analyzer="correction")
    assert project.loop.queue() == [finding]
    assert (finding.key, finding.severity) == ("command: git push", "high")
    assert finding.summary == "People refused 3 of 3 calls of git push in 3 runs"
    said = [f'They said: "{words}"' for words in ("Not to b2.", "Not to b1.", "Open a PR.")]
    assert list(finding.examples[:3]) == said


@pytest.mark.parametrize("has_ended", [False, True])
def test_an_interruption_is_a_correction(project, has_ended):
    def work(run, number):
        if has_ended:
            run.bash("make e2e")
            run.prompt("[Request interrupted by user]")
        else:
            call = run.call("Bash", {"command": "make e2e"})
            run.result(call, "[Request interrupted by user for tool use]", failed=True)
        run.prompt("Too slow.")

    (finding,) = findings_of(project, work, analyzer="correction")
    assert project.loop.queue() == [finding]
    assert finding.summary.startswith("People interrupted 3 of 3 calls of make")
    assert "Too slow." in finding.suggestion


def test_answers_to_plans_and_rare_refusals_are_no_corrections(project):
    def work(run, number):
        run.result(run.call("ExitPlanMode", {"plan": "Do it"}), REFUSED, failed=True)
        refuse(run, "git commit -m wip", "Wait.")
        for count in range(25):
            run.bash(f"git commit -m part{count}")

    assert findings_of(project, work, analyzer="correction") == []


def test_a_forgotten_run_is_not_quoted(project):
    def work(run, number):
        refuse(run, "git push", f"password{number} is in it")

    findings_of(project, work)
    project.forget(session("run1").id, confirm=True)
    ledger = (project.root / ".nooa/ledger.jsonl").read_text()
    assert ("password1" in ledger, "password2" in ledger) == (False, True)


@pytest.mark.parametrize(("command", "raised"), [("grep -n rate cart.py", 0), ("./check", 1)])
def test_a_search_that_matches_nothing_is_no_failure(project, command, raised):
    assert len(findings_of(project, lambda run, number: run.bash(command, "", 1))) == raised


def test_a_pass_over_old_work_names_a_command_that_shows_its_findings(project, cli):
    findings_of(project, lambda run, number: run.bash("./check", "no rate", 1))
    assert "look back" not in cli("loop", "run", "--now", day(2)).out
    said = cli("loop", "run", "--now", "2026-12-01").out
    assert "look back only 30 days" in said
    command = said.split("`")[1].split()[1:]
    assert "no rate" in cli(*command, "--now", "2026-12-01").out
