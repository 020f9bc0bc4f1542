"""A step's check comes from its output as well as its exit code."""

import pytest

from replay_tui.core.effects.checks.outcome import check_outcome
from replay_tui.core.effects.checks.parts import parts_of
from replay_tui.core.effects.checks.rerun import unmasked_check
from replay_tui.core.model.records import Result

GO_OK = "ok  \tshop/cart\t0.004s"
GO_FAIL = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.004s\nFAIL"
PY_OK, PY_FAIL = "=== 3 passed, 1 xfailed in 0.1s ===", "1 failed, 2 passed in 0.1s"

# A command, the end of what it prints when it passes, and when it fails.
RUNNERS = [
    ("pytest -q", PY_OK, PY_FAIL),
    ("uv run python -m pytest", "2 passed in 1s", "=== 1 skipped, 1 error in 0.16s ==="),
    ("python -m unittest", "Ran 2 tests in 0.1s\n\nOK", "Ran 2 tests\n\nFAILED (errors=1)"),
    ("python manage.py test", "Ran 1 test in 0.1s\n\nOK", "FAILED (failures=1)"),
    ("poetry run mypy .", "Success: no issues found in 2 source files", "Found 1 error in 1 file"),
    ("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).", "Found 2 errors."),
    ("ruff format --check", "3 files already formatted", "1 file would be reformatted"),
    ("pyright", "0 errors, 0 warnings, 0 notes", "2 errors, 0 warnings, 0 notes"),
    ("go test ./...", GO_OK, GO_FAIL),
    ("mise run test:ci", f"[test:ci] {GO_OK}", "[test:ci] FAIL\tshop [build failed]"),
    (
        "mise run lint",
        "[lint:go] 0 issues.",
        "0 issues.\n\x1b[36m[lint:sh]\x1b[0m ERROR task failed",
    ),
    ("golangci-lint run", "0 issues.", "1 issues:\n* errcheck: 1"),
    ("make clean test", PY_OK, "make: *** [Makefile:4: test] Error 1"),
    ("make check", PY_OK, PY_FAIL),
    ("make quick", PY_OK, PY_FAIL),
    ("just test", GO_OK, "error: Recipe `test` failed on line 2 with exit code 1"),
    ("task test", GO_OK, 'task: Failed to run task "test": exit status 1'),
    ("npm t", "Tests:       4 passed, 4 total", "Tests:       1 failed, 3 passed, 4 total"),
    ("pnpm vitest run", "      Tests  4 passed (4)", " Test Files  1 failed (1)\n Tests  4 passed"),
    ("turbo test", "web:test:  Tests  4 passed (4)", "web:test:  Tests  1 failed | 3 passed (4)"),
    ("npx mocha", "  4 passing (9ms)", "  3 passing (9ms)\n  1 failing"),
    ("node --test", "# pass 2\n# fail 0", "# pass 1\n# fail 1"),
    ("npm run lint", "✖ 1 problem (0 errors, 1 warning)", "✖ 1 problem (1 error, 0 warnings)"),
    ("yarn build", "✓ built in 1.2s", "src/a.ts(3,7): error TS2322: Type 'x' is wrong."),
    ("cargo test", "test result: ok. 2 passed; 0 failed;", "test result: FAILED. 1 passed;"),
    (
        "cargo clippy",
        "    Finished `dev` profile target(s) in 0.1s",
        "error: could not compile `a`",
    ),
    ("mvn clean install", "[INFO] BUILD SUCCESS", "[ERROR] Tests run: 3, Failures: 0, Errors: 1"),
    ("./gradlew :app:testDebug", "BUILD SUCCESSFUL in 2s", "3 tests completed, 1 failed"),
    ("docker compose exec web pytest", PY_OK, PY_FAIL),
    ("./scripts/run_tests.sh", PY_OK, PY_FAIL),
]


def check(command, output="", code=0, **more):
    failed = None if code is None else code != 0
    result = Result(run="r", key="k", failed=failed, output=output, exit_code=code, **more)
    return check_outcome(parts_of(command), result)


@pytest.mark.parametrize("ending", [" 2>&1 | tail -5", " || true", "; echo done"])
@pytest.mark.parametrize(("command", "passing", "failing"), RUNNERS, ids=[r[0] for r in RUNNERS])
def test_the_output_tells_what_the_exit_code_hides(command, passing, failing, ending):
    assert check(command + ending, passing) == "passed"
    assert check(command + ending, failing) == "failed"
    assert check(command + ending, "Working…") == (None if command == "make quick" else "unknown")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("go vet ./...", "passed"),
        ("cd a && (source .venv/bin/activate && mypy .) 2>&1", "passed"),
        ("ls | head; go build ./... && ./shop 2>&1 | tail", "passed"),
        ("set -euo pipefail\ntsc | tee log\necho done", "passed"),
        ("tsc || exit 1", "passed"),
        ("bash -lc 'tsc'", "passed"),
        ("cat > a.ts <<'E' && tsc\nlet a\nE", "passed"),
        ("bash -lc 'tsc' | tail", "unknown"),
        ("ls && tsc 2>&1 | tail && ls", "unknown"),
        ("(tsc && ls) | tail", "unknown"),
        ("tsc && ls || true", "unknown"),
        ("ls || tsc", "unknown"),
        ("tsc &", "unknown"),
        ("tsc\nls", "unknown"),
        ("if tsc; then ls; fi", "unknown"),
        ("for d in a b; do tsc -p $d; done", "unknown"),
        ("echo $(tsc)", "unknown"),
    ],
)
def test_a_silent_check_passes_only_where_its_exit_code_is_the_lines(command, expected):
    assert check(command) == expected


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("pytest", "boom", 1, "failed"),
        ("pytest --cov", PY_OK, 1, "failed"),
        ("pytest", PY_FAIL, None, "failed"),
        ("make test", GO_FAIL, 0, "failed"),
        ("pytest", f"{PY_FAIL}\n{PY_OK}", 0, "passed"),
        ("pytest a | tail; pytest b | tail", f"{PY_FAIL}\n{PY_OK}", 0, "failed"),
        ("go build ./... 2>&1 | head", "cart.go:3:9: undefined: rate", 0, "failed"),
        ("go test > log; tail log", GO_FAIL, 0, "failed"),
        ("make lint && go test | tail", GO_OK, 0, "passed"),
        ("make lint | tail; go test", GO_OK, 0, "unknown"),
        ("python -m unittest 2>&1 | tail -1", "NameError: name 'y' is not defined", 0, "failed"),
        ("make", "/bin/sh: 1: cd: can't cd to out\nmake: *** [all] Error 2", 2, "failed"),
        # Something else failed.
        ("go build && ./shop", "panic: no cart", 2, "unknown"),
        ("pytest && git push", f"{PY_OK}\nerror: failed to push", 1, "passed"),
        ("git pull && pytest", "fatal: no remote", 1, "unknown"),
        ("cd gone && pytest", "bash: cd: gone: No such file or directory", 1, "unknown"),
        ("mise run fmt && mise run test", "a.go:1:2: bad\n[fmt] ERROR task failed", 2, "unknown"),
        ("go test | grep FAIL", "", 1, "unknown"),
        # It did not start, did not end, or found nothing to run.
        ("pytest", "bash: pytest: command not found", 127, "unknown"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, "unknown"),
        ("npm test", 'npm error Missing script: "test"', 1, "unknown"),
        ("timeout 5 go test ./...", GO_OK, 124, "unknown"),
        ("go test ./...", GO_OK, None, "unknown"),
        ("go test -run Nothing", f"PASS\n{GO_OK} [no tests to run]", 0, "unknown"),
        ("pytest -k nothing", "3 deselected in 0.1s", 5, "unknown"),
        # A filter may have dropped the failure.
        ("go test ./... | head -3", "\n".join([GO_OK] * 3), 0, "unknown"),
        ("go test ./... | head -30", "\n".join([GO_OK] * 3), 0, "passed"),
        ("go test ./... | grep ok", GO_OK, 0, "unknown"),
        ("go test ./... | grep -E 'ok|FAIL'", GO_OK, 0, "passed"),
        ("go test ./... | grep -v 'no test files'", GO_OK, 0, "passed"),
        # A compiler that prints nothing has found nothing.
        ("cd a && go build ./... 2>&1 | head -20", "", 0, "passed"),
        ("tsc 2>&1 | tail", "(Bash completed with no output)", 0, "passed"),
        ("go build ./... | head", "", 0, "unknown"),
        ("tsc >/dev/null 2>&1 | head", "", 0, "unknown"),
        ("tsc 2>&1 | tee log >/dev/null", "", 0, "unknown"),
        ("tsc 2>&1 | grep cart | head", "", 0, "unknown"),
        ("ls || tsc 2>&1 | head", "", 0, "unknown"),
        ("tsc 2>&1 | head", "", None, "unknown"),
        ("./lint.sh 2>&1 | head", "", 0, "unknown"),
        ("pytest 2>&1 | head", "", 0, "unknown"),
        # An echo tells.
        ('tsc; echo "exit: $?"', "exit: 0", 0, "passed"),
        ('tsc; echo "exit: $?"', "exit: 2", 0, "failed"),
        ('tsc | tail; echo "exit: $?"', "exit: 0", 0, "unknown"),
        ('tsc | tail; echo "exit: ${PIPESTATUS[0]}"', "exit: 2", 0, "failed"),
        ("tsc && echo good || echo bad", "good", 0, "passed"),
        ("tsc || echo bad", "bad", 0, "failed"),
        # The failure is in other text.
        ("go test ./... && cat old.log", f"{GO_OK}\n{GO_FAIL}", 0, "passed"),
        ("go build ./...; cat old.log", GO_FAIL, 0, "unknown"),
    ],
)
def test_exit_code_and_output_are_weighed_together(command, output, code, expected):
    assert check(command, output, code) == expected


@pytest.mark.parametrize(
    "command",
    [
        "cat test.log",
        "grep -rn 'go test' docs",
        "git log --grep pytest",
        "git commit -m 'make test pass'",
        "gh run view 7 --log-failed | tail",
        "docker logs test",
        "docker compose logs test",
        "echo 'npm test'",
        "npm install jest",
        "pytest --collect-only",
        "make -n test",
        "golangci-lint run --help",
        "pre-commit install",
        "go install example.com/lint@latest",
        "python report.py",
    ],
)
def test_printing_a_failure_is_no_check(command):
    assert check(command, GO_FAIL) is None


def test_a_script_that_only_has_test_in_its_name_is_a_check_if_it_prints_like_one():
    assert check("./test-server.sh start", "Listening") is None
    assert check("./test-server.sh all", GO_FAIL) == "failed"


def test_a_check_that_has_not_ended_is_unknown():
    assert check("pytest", "Running in the background", is_running=True) == "unknown"
    assert check_outcome(parts_of("pytest"), None) == "unknown"


def test_a_verdict_at_the_end_of_a_long_output_is_found():
    assert check("go test -v | cat", "=== RUN   TestTotal\n" * 50_000 + GO_FAIL) == "failed"


def test_what_hides_an_exit_code_is_cut_off_to_run_a_check_again():
    command = "cd a && go test -run 'A|B' 2>&1"
    assert unmasked_check(f"{command} | tail") == {"command": command, "exit_code": 1}
    assert unmasked_check("make test || true") == {"command": "make test", "exit_code": 2}
    assert unmasked_check("mypy . | tail; pytest | tail") is None
