"""The check that `review` gives a hunk."""

import pytest

from tests.blame.support import add_rate

PASS = ("pytest", "3 passed in 0.1s", 0)
FAIL = ("pytest | tail", "1 failed, 2 passed in 0.1s", 0)
LINT = ("ruff check .", "All checks passed!", 0)
BAD_LINT = ("ruff check .", "Found 1 error.", 1)
STOPPED_BY_LINT = ("ruff check . && pytest", "Found 1 error.", 1)
UNCLEAR = ("pytest | head -1", "collecting", 0)
OWN_TASK = ("make quick", "3 passed in 0.1s", 0)


def check(team):
    """The check of the one hunk of cart.py, and that check's command."""
    [hunk] = team.project.review().files[0].hunks
    return hunk.check, hunk.check_step and team.project.show(hunk.check_step).node.command


@pytest.mark.parametrize(
    ("commands", "outcome", "decisive"),
    [
        ([], "none", None),
        ([PASS], "passed", PASS),
        ([PASS, FAIL], "failed", FAIL),
        ([FAIL, PASS], "passed", PASS),
        ([FAIL, LINT], "failed", FAIL),
        ([FAIL, PASS, LINT], "passed", LINT),
        ([PASS, BAD_LINT], "failed", BAD_LINT),
        ([FAIL, STOPPED_BY_LINT, LINT], "failed", FAIL),
        ([STOPPED_BY_LINT, LINT], "passed", LINT),
        ([PASS, UNCLEAR], "unknown", UNCLEAR),
        ([OWN_TASK], "passed", OWN_TASK),
        ([FAIL, ("pytest tests/test_tax.py", "1 passed in 0.1s", 0)], "failed", FAIL),
        ([("ruff check tax.py", "All checks passed!", 0), ("go vet ./...", "", 0)], "none", None),
    ],
)
def test_the_last_check_that_covered_the_file(team, commands, outcome, decisive):
    def work(run):
        add_rate(run)
        for command in commands:
            run.bash(*command)

    team.agent("rate", work)
    assert check(team) == (outcome, decisive and decisive[0])


@pytest.mark.parametrize(("first", "is_tested"), [(PASS, True), (STOPPED_BY_LINT, False)])
def test_a_hunk_that_was_only_linted_is_pointed_out(team, cli, first, is_tested):
    def work(run):
        add_rate(run)
        run.bash(*first)
        run.bash(*LINT)

    team.agent("rate", work)
    assert ("Only linted or built" not in cli("review").out) == is_tested


def test_a_check_before_the_last_edit_or_in_another_run_does_not_count(team):
    def work(run):
        add_rate(run)
        run.bash(*PASS)
        run.edit("cart.py", "/ 100", "/ 1000")

    team.agent("rate", work)
    team.agent("other", lambda run: run.bash(*PASS))
    assert check(team) == ("none", None)


@pytest.mark.parametrize("is_edit_delegated", [True, False])
def test_a_run_and_its_sub_agent_check_for_each_other(team, is_edit_delegated):
    def work(run):
        if not is_edit_delegated:
            add_rate(run)
        with run.agent("Help", "Do your part", "Done"):
            add_rate(run) if is_edit_delegated else run.bash(*PASS)
        if is_edit_delegated:
            run.bash(*PASS)

    team.agent("rate", work)
    assert check(team) == ("passed", "pytest")


@pytest.mark.parametrize(
    ("order", "outcome"), [("{} && pytest", "passed"), ("pytest && {}", "none")]
)
def test_an_edit_and_a_check_in_one_command(team, order, outcome):
    line = "SHIPPING_IN_CENTS = 499"

    def work(run):
        run.bash(order.format(f"echo '{line}' >> cart.py"), "3 passed in 0.1s")
        run.files["cart.py"] += f"{line}\n"

    team.agent("shipping", work)
    assert team.writers("cart.py:4") == ["shipping"]
    assert check(team)[0] == outcome
