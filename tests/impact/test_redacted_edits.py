"""Undo, blame and impact of edits in which a secret was replaced."""

import pytest

from tests.impact.support import checked_out, from_the_edits_alone, numbers
from tests.support import session

OLD, NEW = "q7Lm2Xw9Rt4Vb8Nc1Zk5Hs3D", "Jp6Ye0Ua2Gf9Kd4Wx7Mq1Bv8"
SETTINGS = f'API_KEY = "{OLD}"\nRETRIES = 1\n\n\n\nDEBUG = True\n'


def edited(*edits):
    run = session(settings=SETTINGS)
    run.read("settings.py")
    for old, new in edits:
        run.edit("settings.py", old, new)
    return run


@pytest.fixture(params=[lambda run: run, from_the_edits_alone], ids=["files", "edits alone"])
def recorded(request):
    return request.param


@pytest.mark.parametrize(
    "edit",
    [
        (f'API_KEY = "{OLD}"', f'API_KEY = "{NEW}"'),
        (f'API_KEY = "{OLD}"\nRETRIES = 1', f'API_KEY = "{NEW}"\nRETRIES = 2'),
        ("DEBUG = True", f'TOKEN = "{NEW}"'),
        (f'API_KEY = "{OLD}"', "API_KEY = load()"),
    ],
    ids=["changed", "changed with another line", "added", "removed"],
)
def test_undo_and_impact_say_that_a_secret_was_replaced(project, cli, recorded, edit):
    checked_out(project, recorded(edited(edit)))
    _, name, message = cli.error("impact", "last:2", "--patch")
    assert (name, "replaced with [REDACTED]" in message) == ("impact.conflict", True)
    assert "a secret in its edit was replaced" in project.impact("last:2").sentence()
    assert cli.json("impact", "last:2")["is_redacted"]


def test_undo_of_a_created_file_says_so_too(project):
    run = session()
    run.create("settings.py", SETTINGS)
    checked_out(project, run)
    assert "[REDACTED]" in project.undo_patch("last:1").conflicts["settings.py"]


@pytest.mark.parametrize("edit", [("DEBUG = True", "DEBUG = False"), ("IES = 1", "IES = 2")])
def test_another_edit_of_the_file_is_taken_back(project, edit):
    checked_out(project, edited(edit))
    undo = project.undo_patch("last:2")
    assert undo.conflicts == {}
    assert edit[0] in undo.patch and "[REDACTED]" not in undo.patch
    assert not project.impact("last:2").is_redacted


@pytest.mark.parametrize("line", [f'TOKEN = "{NEW}"', f'connect("{OLD}")'])
def test_blame_finds_the_step_that_wrote_a_secret(project, line):
    checked_out(project, edited(("DEBUG = True", line)))
    [step] = project.blame("settings.py:6").steps
    assert (numbers(project, [step.id]), "[REDACTED]" in step.detail) == ([2], True)


def test_blame_names_a_step_that_may_have_changed_only_the_secret(project, recorded):
    checked_out(project, recorded(edited((f'KEY = "{OLD}"', f'KEY = "{NEW}"'))))
    steps = project.blame("settings.py:1").steps
    assert ["replaced on import" in step.detail for step in steps] == [True]
