"""`--upstream`."""

from tests.impact.support import numbers, worked_on
from tests.support import import_session


def test_upstream_lists_what_a_step_rested_on(project, cli):
    import_session(project, worked_on())
    found = cli.json("impact", "last:5", "--upstream")["impact"]
    assert numbers(project, [step["id"] for step in found]) == [1, 3]
    assert [step["grade"] for step in found] == ["likely", "breaks"]
