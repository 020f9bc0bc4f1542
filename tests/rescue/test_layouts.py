"""Repositories in which the first run does not simply list the failing tests."""

import sys

import pytest

from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.rescue.support import RIGHT, TESTS, WRONG, call, write

BROKEN = WRONG + "def (:\n"
SKIPS_DOUBLE = RIGHT + "import pytest\ndef double(a): pytest.skip()\n"
DOCTEST = 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    "files", [{"calc.py": BROKEN}, {"calc.py": BROKEN, "conftest.py": "import calc\n"}]
)
def test_code_that_cannot_be_imported_is_repaired_but_not_by_a_skip(
    repository, model, rescue, files
):
    repository(files, max_iterations=2)
    model.agent = [write(SKIPS_DOUBLE), "Done.", write(RIGHT), "Done."]
    assert rescue().outcome == "fixed"
    assert "test_double is now skipped or gone" in str(model.requests)


@pytest.mark.slow
def test_a_test_behind_one_that_hung_may_not_be_skipped(repository, model, rescue):
    repository(
        {"calc.py": WRONG.replace("return a - b", "import time; time.sleep(600)")}, test_timeout=6
    )
    model.agent = [write(SKIPS_DOUBLE), "Done."]
    assert "test_double is now skipped or gone" in rescue().reason


def test_a_folder_is_rescued_under_the_repositorys_rules(repository, model, rescue):
    files = {"pkg/calc.py": WRONG, "pkg/check_calc.py": TESTS}
    files["pytest.ini"] = "[pytest]\npython_files = check_*.py\n"
    repository(files, blocked_paths="[pkg/ci/]")
    model.agent = [write("", "check_calc.py"), write("", "ci/a.py"), write(RIGHT), "Done."]
    result = rescue(path="pkg")
    assert (result.outcome, result.failing_before) == ("fixed", ("check_calc.py::test_add",))
    first, second, _ = model.tool_answers()
    assert ("read-only" in first, "blocked" in second) == (True, True)


def test_the_code_around_a_doctest_can_change_and_the_doctest_cannot(repository, model, rescue):
    settings = "[pytest]\naddopts = --doctest-modules\n"
    repository({"calc.py": DOCTEST, "test_calc.py": "", "pytest.ini": settings})
    model.agent = [write(DOCTEST.replace("5", "-1")), write(DOCTEST.replace("-", "+")), "Done."]
    assert rescue().outcome == "fixed"
    assert "change a doctest" in model.tool_answers()[0]


def test_the_test_command_may_be_a_program_that_git_ignores(repository, rescue, root):
    files = {".gitignore": "env\n", "env/test": f"#!/bin/sh\nexec {sys.executable} -m pytest\n"}
    repository(files | {"calc.py": RIGHT}, test_command="env/test")
    (root / "env/test").chmod(0o755)
    assert rescue().outcome == "already_green"


@pytest.mark.skipif(why_no_sandbox() is not None, reason="needs bubblewrap")
def test_a_committed_secret_cannot_be_read_by_way_of_the_tests(repository, model, rescue):
    repository({"secrets/db.txt": "kestrel\n"})
    model.agent = [
        write("raise Exception(open('secrets/db.txt').read())"),
        call("run_tests"),
        "No.",
    ]
    rescue()
    assert ("calc.py" in model.tool_answers()[1], "kestrel" in str(model.requests)) == (True, False)
