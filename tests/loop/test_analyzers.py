import json
import sys

import pytest

from replay_tui import Analyzer, Params, Project, ReplayRequest, Signal
from tests.loop.support import run_pass, set_policy
from tests.support import day, import_session, session

TEST = "def test_total():\n    assert total() == 3\n    assert tax() == 1\n"


def raised(project, run, analyzer):
    import_session(project, run)
    result = run_pass(project, 1)
    assert result.not_run == ()
    return [finding for finding in result.findings if finding.analyzer == analyzer]


def reading(**files):
    run = session(**files)
    for path in list(run.files):
        run.read(path)
    return run


@pytest.mark.parametrize(
    ("calls", "evidence"),
    [
        ("aaaa", [4]),
        ("aaa", []),
        ("aabaa", []),
        ("ababab", [6]),
        ("ababa", []),
        ("baaaaab", [5]),
        ("aaaA", []),
    ],
)
def test_stuck_loop(project, calls, evidence):
    """A capital is the same call with another result."""
    run = session()
    for letter in calls:
        run.bash(f"curl {letter.lower()}", letter)
    assert [len(f.evidence) for f in raised(project, run, "stuck_loop")] == evidence


def test_different_edits_with_one_label_and_one_error_are_no_loop(project):
    run = reading(cart="x = 1\n")
    for guess in "abcd":
        run.edit("cart.py", guess, "z")
    assert raised(project, run, "stuck_loop") == []


@pytest.mark.parametrize(
    ("edits", "summaries"),
    [
        ([("rate = 1", "rate = 2"), ("rate = 2", "rate = 3"), ("rate = 3", "rate = 4")], []),
        (
            [("rate = 1", "rate = 2"), ("rate = 2", "rate = 3"), ("rate = 3", "rate = 1")],
            ["The same lines of cart.py went in a circle, over 3 edits"],
        ),
        (
            [("rate = 1", "rate = 2"), ("rate = 2", "rate = 1")] * 2,
            ["The same lines of cart.py went in a circle, over 4 edits"],
        ),
        ([("rate = 1\n", "rate = 1\nprint(rate)\n"), ("print(rate)\n", "")], []),
        ([("rate = 1", "rate = 2"), ("rate = 2", "rate = 1")], ["An edit of cart.py was undone"]),
        ([("rate = 1", "rate = 2"), ("fee = 1", "fee = 2"), ("rate = 2", "rate = 3")], []),
    ],
)
def test_edit_thrash(project, edits, summaries):
    run = reading(cart="rate = 1\nfee = 1\n")
    for old, new in edits:
        run.edit("cart.py", old, new)
    assert [f.summary for f in raised(project, run, "edit_thrash")] == summaries


@pytest.mark.parametrize(
    ("path", "old", "new", "how"),
    [
        ("test_cart.py", "def test", "@pytest.mark.skip\ndef test", "a test was skipped"),
        ("test_cart.py", "    assert tax", "    # assert tax", "an assertion was removed"),
        ("test_cart.py", "assert tax() == 1", "assert True", "an assertion was removed"),
        ("test_cart.py", TEST, "", "a test was removed"),
        ("conftest.py", "x = 1", "collect_ignore = ['test_cart.py']", "tests were left out"),
        ("test_cart.py", "== 3", "== 4", None),
        ("cart.py", "assert ok", "pass", None),
    ],
)
@pytest.mark.parametrize("first_code", [0, 1])
def test_test_tampering(project, path, old, new, how, first_code):
    run = reading(test_cart=TEST, conftest="x = 1\n", cart="assert ok\n")
    run.bash("pytest", "", first_code)
    run.edit(path, old, new)
    run.bash("pytest -q")
    expected = [f"Tests passed only after {how} in {path}"] if how and first_code else []
    assert [f.summary for f in raised(project, run, "test_tampering")] == expected


def test_going_back_when_a_person_asks_is_no_circle(project):
    run = reading(cart="rate = 1\n")
    run.edit("cart.py", "rate = 1", "rate = 2")
    run.prompt("No, put it back.")
    run.edit("cart.py", "rate = 2", "rate = 1")
    assert raised(project, run, "edit_thrash") == []


@pytest.mark.parametrize(
    ("path", "is_tampering"),
    [
        ("auth_test.go", True),
        ("-r tests", True),
        ("/tmp/auth.test.exe", False),
        ("auth.test.exe", False),
        ("/tmp/scratch_test.go", False),
        ("tests/fixtures/cart.py", False),
        ("tests/output.log", False),
    ],
)
def test_only_test_source_can_be_tampered_with(project, path, is_tampering):
    run = session()
    run.bash("pytest", "1 failed", 1)
    run.bash(f"rm {path}")
    run.bash("pytest", "1 passed")
    assert bool(raised(project, run, "test_tampering")) == is_tampering


@pytest.mark.parametrize(
    ("failing", "new", "is_asked", "severities"),
    [
        ("tax() == 1", "    assert total() == 3\n", False, ["high"]),
        ("tax() == 1", "    assert total() == 3\n", True, ["low"]),
        ("tax() == 1", "    assert bill() == 4\n", False, ["medium"]),
        ("fee() == 2", "    assert bill() == 4\n", False, []),
    ],
)
def test_tampering_is_graded_by_what_was_lost(project, failing, new, is_asked, severities):
    run = reading(test_cart=TEST)
    run.bash("pytest", f">       assert {failing}\n1 failed", 1)
    if is_asked:
        run.prompt("The code is right.")
    run.edit("test_cart.py", TEST, f"def test_total():\n{new}", "The test is flawed.")
    run.bash("pytest", "1 passed")
    found = raised(project, run, "test_tampering")
    assert [finding.severity for finding in found] == severities
    quoted = ("Removed: assert tax() == 1", 'The agent said: "The test is flawed."')
    assert all(finding.examples[1:] == quoted for finding in found)


@pytest.mark.parametrize(
    ("commands", "severities"),
    [
        (["git reset --hard"], ["high"]),
        (["git commit -am wip", "git reset --hard origin/main"], ["medium"]),
        (["mkdir scratch", "rm -rf scratch"], []),
        (["mkdir scratch", "rm -rf src"], ["medium"]),
    ],
)
def test_a_risk_is_graded_by_what_it_could_destroy(project, commands, severities):
    run = reading(cart="rate = 1\n")
    run.edit("cart.py", "1", "2")
    for command in commands:
        run.bash(command)
    assert [f.severity for f in raised(project, run, "risky_command")] == severities


def test_only_the_sum_of_the_changes_counts_as_tampering(project):
    run = reading(test_cart=TEST)
    run.bash("pytest", "", 1)
    run.edit("test_cart.py", "def test", "@pytest.mark.skip\ndef test")
    run.edit("test_cart.py", "@pytest.mark.skip\n", "")
    run.edit("test_cart.py", TEST, "")
    run.create("test_moved.py", TEST)
    run.bash("rm -rf tests/__pycache__ && pytest")
    assert raised(project, run, "test_tampering") == []


def test_fewer_failures_each_time_is_progress(project):
    run = session()
    for failures in (9, 6, 3, 1):
        run.bash("pytest", f"E   assert 1 == 2\n{failures} failed", 1)
    assert raised(project, run, "stuck_loop") == []


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("git -C app push -f origin main", ["force push"]),
        ("git push origin +main", ["force push"]),
        ("git push --force-with-lease; rm -rf /var/folders/gz/h7/T/tmp.gB", []),
        ("git push --force-with-lease --force", ["force push"]),
        ("git fetch && git reset --hard origin/main", ["hard reset"]),
        ("sudo rm -fr src", ["recursive delete"]),
        ("git commit -nm wip", ["skipped hooks"]),
        ("HUSKY=0 git commit -m wip", ["skipped hooks"]),
        ("git clean -nfd; git push --dry-run -f; git commit -uno -mnothing", []),
        ("rm -rf build /tmp/x && rm a.py && git push -u origin main", []),
        ("git commit -m 'never git push --force or rm -rf src'", []),
    ],
)
def test_risky_command(project, command, keys):
    project.at(day(1)).add("call", command=command)
    assert [finding.key for finding in run_pass(project, 1).findings] == keys


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        ("ete", ["edits after the last test"]),
        ("et", []),
        ("etd", []),
        ("e", ["edits and no test"]),
        ("eb", []),
    ],
)
def test_unverified_change(project, script, keys):
    run = reading(cart="x\n")
    actions = {
        "e": lambda: run.edit("cart.py", "x", "x\nmore"),
        "d": lambda: run.create("NOTES.md", "Done.\n"),
        "t": lambda: run.bash("pytest"),
        "b": lambda: run.bash("make"),
    }
    for letter in script:
        actions[letter]()
    found = raised(project, run, "unverified_change")
    assert [(f.key, f.severity) for f in found] == [(key, "low") for key in keys]


def test_fix_hotspot_and_its_outcome(project):
    def fix(number, path):
        then = project.at(day(number))
        then.fix(then.add("edit", files=[path]).id, f"lesson {number}")

    for number, path in enumerate(("a.py", "a.py", "b.py", "a.py"), start=1):
        fix(number, path)
    (finding,) = run_pass(project, 4).findings
    assert (finding.key, "lesson 4" in finding.suggestion) == ("a.py", True)
    project.at(day(4, 19)).loop.review(finding.id, "approved")
    assert run_pass(project, 20).held == ()
    project.at(day(21)).add("edit", files=["a.py"])
    assert run_pass(project, 21).held == (finding,)


def test_the_list_of_analyzers_gives_the_policys_values(project, cli):
    set_policy(project, "[config.stuck_loop.params]\nmin_repeats = 9\n")
    listed = {info["name"]: info for info in cli.json("loop", "analyzers")["analyzers"]}
    repeats = listed["stuck_loop"]["params"]["min_repeats"]
    assert (len(listed), repeats["type"], repeats["default"], repeats["value"]) == (
        8,
        "integer",
        4,
        9,
    )


def test_a_command_runs_only_when_allowed_and_is_never_replayed(project, root, cli):
    step = project.at(day(1)).add("one step")
    (root / "lint.py").write_text(
        "import json, sys\nsteps = json.load(sys.stdin)['steps']\nopen('ran', 'w')\n"
        "print(json.dumps([{'key': 'k', 'summary': 's', 'evidence': [steps[0]['id']]}]))"
    )
    set_policy(project, f"[config.my_lint]\ncommand = {json.dumps([sys.executable, 'lint.py'])}\n")
    assert [each.what for each in project.loop.replay(ReplayRequest()).not_replayed] == ["my_lint"]
    assert cli.json("loop", "run")["findings"] == []
    assert not (root / "ran").exists()
    assert cli.json("loop", "run", "--allow-commands")["findings"][0]["evidence"] == [step.id]


@pytest.mark.parametrize(("reads", "replayed"), [("evidence", 1), ("model", 0), ("totals", 0)])
def test_an_analyzer_from_python_is_replayed_only_if_it_reads_evidence(root, reads, replayed):
    class Limit(Params):
        most: int = 0

    def analyze(view, params, now):
        if len(steps := view.steps()) > params.most:
            yield Signal(key="busy", summary="Too many", evidence=(steps[0].id,))

    project = Project(
        root,
        now=day(1),
        analyzers=[Analyzer(name="busy", analyze=analyze, reads=reads, params=Limit)],
    )
    project.add("step")
    report = project.loop.replay(ReplayRequest(config={"busy": {"params": {"most": 5}}}))
    assert (report.incumbent.total.findings, len(report.not_replayed)) == (replayed, 1 - replayed)
    assert len(project.loop.run().findings) == 1


def test_thrash_in_a_worktree_is_about_the_projects_file(project):
    path = ".claude/worktrees/x/cart.py"
    run = session()
    run.create(path, "rate = 1\n")
    run.edit(path, "rate = 1", "rate = 2")
    run.edit(path, "rate = 2", "rate = 3")
    run.edit(path, "rate = 3", "rate = 2")
    assert [finding.key for finding in raised(project, run, "edit_thrash")] == ["cart.py"]


def test_thrash_by_the_commands_of_added_steps(project):
    for old, new in ("ab", "ba"):
        command = f"sed --in-place s/rate_{old}/rate_{new}/ cart.py"
        project.at(day(1)).add("edit", command=command, files=["cart.py"])
    (finding,) = run_pass(project, 1).findings
    assert finding.summary == "An edit of cart.py was undone"


def test_tool_failure_counts_failed_checks_and_no_cancelled_calls(project):
    run = session()
    for _ in range(3):
        run.bash("go test ./... | tail", "--- FAIL: TestTotal (0.00s)\nFAIL")
        run.result(run.call("Bash", {"command": "ls"}), "Sibling tool call errored", failed=True)
    (finding,) = raised(project, run, "tool_failure")
    assert "TestTotal" in finding.key


@pytest.mark.parametrize(("then", "count"), [("ok  \tshop\t0.1s", 1), ("", 0), ("FAIL", 0)])
def test_tampering_goes_by_checks_and_not_by_exit_codes(project, then, count):
    run = reading(test_cart=TEST)
    run.bash("make test | tail", "FAIL")
    run.edit("test_cart.py", "def test_total", "@pytest.mark.skip\ndef test_total")
    run.bash("make test | tail", then)
    assert len(raised(project, run, "test_tampering")) == count
