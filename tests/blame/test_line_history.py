"""`impact --file`: the steps that wrote a file or a line."""

import pytest

from tests.impact.support import checked_out, from_the_edits_alone, numbers, worked_on


@pytest.fixture(params=[lambda run: run, from_the_edits_alone], ids=["files", "edits alone"])
def shop(request, project):
    return checked_out(project, request.param(worked_on()))


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("cart.py", [5, 4, 3]),
        ("./cart.py:2", [5, 3]),
        ("cart.py:1", [3]),
        ("cart.py:6", []),
        ("x.py", []),
    ],
)
def test_the_steps_that_wrote_a_file_or_a_line(shop, cli, place, expected):
    assert (
        numbers(shop, [s["id"] for s in cli.json("impact", "--file", place)["steps"]]) == expected
    )


def test_a_line_is_followed_when_the_file_has_shifted(shop, root, cli):
    (root / "cart.py").write_text("import os\n\n" + (root / "cart.py").read_text())
    assert numbers(shop, [step.id for step in shop.blame("cart.py:4").steps]) == [5, 3]
    assert "no line 99" in cli.error("impact", "--file", "cart.py:99")[2]
