"""An equal exit code is not the same result, and a check that is malformed is refused."""

import shlex

import pytest

from replay_tui import InputError
from tests.memory.support import check, commit, event
from tests.support import day, import_session, session, write_lines

PRINT = "cat printed; exit 1"
TOTAL = "FAILED tests/test_cart.py::test_total - assert 3 == 7\n"
COUNT = "FAILED tests/test_cart.py::test_count - assert 0 == 2\n"
RUNNERS = {
    "pytest": "FAILED tests/test_cart.py::test_{0}[a b] - assert {1} == 7\n1 failed in 0.{1}s",
    "pytest -v": "tests/test_cart.py::test_{0} FAILED   [ {1}0%]",
    "unittest": "FAIL: test_{0} (test_cart.Cart.test_{0})\nRan 2 tests in 0.00{1}s",
    "go": "--- FAIL: Test{0} (0.0{1}s)\nFAIL\tshop\t0.00{1}s",
    "tap": "not ok {1} - the {0} is right\n# fail 1",
    "node": "✖ the {0} is right ({1}.25ms)\n✖ failing tests:",
    "jest": "FAIL ./cart.test.js\n  ● cart › {0}\nTime: {1} s",
    "vitest": " FAIL  test/cart.test.ts > cart > {0}\n Duration {1}ms",
    "mocha": "  1 failing\n\n  {1}) cart\n       {0}:\n     AssertionError: no",
    "cargo": "test cart::{0} ... FAILED\ntest result: FAILED. finished in 0.0{1}s",
    "maven": "[ERROR]   CartTest.{0}:1{1} expected: <7>\n[ERROR] BUILD FAILURE",
    "gradle": "CartTest > {0}() FAILED\nBUILD FAILED in {1}s",
    "a compiler": "./cart.go:{1}:2: undefined: {0}\nFAIL\tshop [build failed]",
    "a crash": "Traceback:\n  File 'cart.py', line {1}\nKeyError: '{0}'\nbye",
    "a script": "checking\nthe {0} is wrong, after {1} s",
}


def replayed(project, root, printed, audit="A"):
    (root / "printed").write_text(printed)
    memory = project.at(day(40)).memory
    result = memory.replay(audit, against="current", run=True)
    return result, memory.show(audit).status


def fixed(project, root, printed, **options):
    commit(root, printed=printed)
    project.memory.record([event(check=check(PRINT))], **options)
    project.memory.record([event(kind="resolution")])


@pytest.mark.parametrize("form", RUNNERS.values(), ids=RUNNERS)
@pytest.mark.slow
def test_only_the_same_failure_is_a_regression(project, root, form):
    fixed(project, root, form.format("total", 1))
    result, status = replayed(project, root, form.format("count", 1))
    assert (result.verdict, status) == ("changed_result", "resolved")
    assert "count" in result.reason and "total" in result.reason
    result, status = replayed(project, root, form.format("total", 2))
    assert (result.verdict, status) == ("same_result", "regressed")


@pytest.mark.parametrize(
    ("then", "now", "status"),
    [(TOTAL, TOTAL + COUNT, "regressed"), (TOTAL + COUNT, COUNT, "resolved")],
)
def test_all_that_failed_must_fail_again(project, root, then, now, status):
    fixed(project, root, then)
    result, found = replayed(project, root, now)
    assert (result.verdict, found) == ("changed_result", status)


def test_a_log_given_as_evidence_says_what_failed(project, root):
    fixed(project, root, COUNT, evidence=[TOTAL.encode()])
    assert replayed(project, root, COUNT)[1] == "resolved"
    assert replayed(project, root, TOTAL)[1] == "regressed"


def test_so_does_the_step_that_failed(project, root, monkeypatch):
    commit(root, printed="", Makefile="test:\n\t@cat printed; exit 1\n")
    run = session()
    run.bash("make test", TOTAL, 2)
    import_session(project, run)
    audit = project.fix("last:1", "Add the tax").node.id
    assert replayed(project, root, COUNT, audit)[1] == "resolved"
    assert replayed(project, root, TOTAL, audit)[1] == "regressed"


def test_a_check_that_passed_with_the_fix_does_not_outrank_what_failed(project, root):
    command = "cat printed; test ! -s printed"
    commit(root, printed=TOTAL)
    project.memory.record([event(check=check(command))])
    commit(root, printed="")
    project.memory.record([event(kind="resolution", check=check(command, 0))])
    assert replayed(project, root, COUNT)[1] == "resolved"
    assert replayed(project, root, TOTAL)[1] == "regressed"


def test_with_nothing_to_compare_but_the_exit_code_it_says_so(project, root):
    (root / "printed").write_text(TOTAL)
    project.memory.record([event(check=check(PRINT))])
    result, _ = replayed(project, root, TOTAL)
    assert (result.verdict, "only its exit code" in result.reason) == ("same_result", True)


@pytest.mark.parametrize(("comment", "status"), [("", "resolved"), ("test_total", "regressed")])
def test_and_a_failing_test_is_then_a_regression_only_if_the_command_names_it(
    project, root, comment, status
):
    commit(root, printed="")
    command = f"cat printed; test ! -s printed # {comment}"
    project.memory.record([event(check=check(command)), event(kind="resolution")])
    assert replayed(project, root, TOTAL)[1] == status


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [
        ("/usr/bin/python3: No module named pytest", "blocked_replay"),
        ("ModuleNotFoundError: No module named 'reqeusts'", "same_result"),
    ],
)
def test_trouble_is_the_defect_only_if_the_code_ran_and_that_was_recorded(
    project, root, printed, verdict
):
    commit(root)
    command = f"echo {shlex.quote(printed)}; exit 1"
    project.memory.record([event(check=check(command))], evidence=[printed.encode()])
    project.memory.record([event("B", check=check(command))])
    assert project.memory.replay("A", run=True).verdict == verdict
    before = project.memory.show("B")
    assert project.memory.replay("B", run=True).verdict == "blocked_replay"
    assert project.memory.show("B") == before


MALFORMED = [
    ({"command": "pytest", "exit_code": "0"}, "check.exit_code"),
    ({"command": "pytest", "exit_code": True}, "check.exit_code"),
    ({"command": "pytest", "exitcode": 0}, "'exitcode'. Did you mean 'exit_code'"),
    ({"command": "pytest"}, "check.exit_code"),
    ({"cmd": "pytest", "exit_code": 1}, "'cmd'"),
    ({"command": ["pytest"], "exit_code": 1}, "check.command"),
    ({"command": " ", "exit_code": 1}, "check.command"),
    ({}, "check.command"),
]


@pytest.mark.parametrize(("malformed", "named"), MALFORMED)
def test_a_malformed_check_is_refused_by_its_field(project, malformed, named):
    with pytest.raises(InputError, match=named):
        project.memory.record([event("B"), event(check=malformed)])
    assert project.memory.audits() == []


@pytest.mark.parametrize(("malformed", "named"), MALFORMED)
def test_one_that_was_stored_opens_travels_and_can_be_corrected(
    project, root, cli, malformed, named
):
    commit(root)
    (stored,) = project.memory.record([event(summary="login fails")])
    write_lines(root / ".nooa/ledger.jsonl", [stored.to_json() | {"check": malformed}])
    project.memory.export_packet("A", root.parent / "packet.json")
    (root / ".nooa/ledger.jsonl").unlink()
    project.memory.import_packet(root.parent / "packet.json")
    assert (project.memory.show("A").events[0].check, project.check()) == (malformed, [])
    assert "login fails" in cli("memory", "recall", "--text", "login").out
    result = project.memory.replay("A", run=True)
    assert (result.verdict, named in result.reason) == ("incompatible_contract", True)
    project.memory.record([event(check=check("false"), supersedes=stored.event_id)])
    assert project.memory.replay("A", run=True).verdict == "same_result"


def test_a_check_of_another_kind_is_kept_with_a_warning(root, cli):
    path = write_lines(root / "events.jsonl", [event(check={"url": "/login"})])
    ran = cli("memory", "record", "--file", path)
    assert (ran.code, "left out of recall" in ran.err) == (0, True)
