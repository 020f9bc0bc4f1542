"""The check commands that the short answer says to run again."""

import pytest

from tests.impact.support import after_the_target
from tests.support import import_session


def checks(project, *commands):
    run = after_the_target()
    for command in commands:
        run.bash(command, "3 passed in 0.1s")
    import_session(project, run)
    return list(project.impact("last:3").short_answer.checks)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["pytest -q 2>&1 | tail -5", "pytest -q || true", "git diff"], ["pytest -q"]),
        (["ruff format && ruff check && CI=1 uv run pytest"], ["CI=1 uv run pytest", "ruff check"]),
        (["pytest -q -k coupon", "pytest -q -k coupon", "pytest -q"], ["pytest -q"]),
        (["pytest -x", "pytest -q", "pytest -q | head"], ["pytest -q"]),
        (["git stash && mypy . ; git stash pop"], ["mypy ."]),
        (["cd tests && pytest"], ["cd tests && pytest"]),
        (["cd /elsewhere && pytest", "pytest $FILES"], []),
        (["ruff check other.py", "go vet ./..."], []),
    ],
)
def test_each_check_is_given_once_and_alone(project, commands, expected):
    assert checks(project, *commands) == expected


def test_they_are_few(project):
    many = [f"pytest tests/test_{number}.py" for number in range(9)]
    found = checks(project, *many, "pytest tests/test_cart.py")
    assert (len(found), found[0]) == (3, "pytest tests/test_cart.py")
