"""`--upstream` and `--patch`."""

import subprocess

import pytest

from tests.impact.support import (
    CART,
    checked_out,
    from_the_edits_alone,
    numbers,
    worked_on,
)
from tests.support import COMMAND, git, import_session, session


@pytest.fixture(params=[lambda run: run, from_the_edits_alone], ids=["files", "edits alone"])
def shop(request, project):
    return checked_out(project, request.param(worked_on()))


def test_upstream_lists_what_a_step_rested_on(project, cli):
    import_session(project, worked_on())
    found = cli.json("impact", "last:5", "--upstream")["impact"]
    assert numbers(project, [step["id"] for step in found]) == [1, 3]
    assert [step["grade"] for step in found] == ["likely", "breaks"]


def apply_patch_of(name, root):
    git("init", "-q")
    printed = subprocess.run([*COMMAND, "impact", name, "--patch"], capture_output=True, check=True)
    (root.parent / "undo.patch").write_bytes(printed.stdout)
    git("apply", str(root.parent / "undo.patch"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_patch_takes_back_the_edit_and_what_breaks_and_keeps_the_rest(shop, root, newline):
    (root / "cart.py").write_text((root / "cart.py").read_text() + "# mine", newline=newline)
    apply_patch_of("last:3", root)
    expected = CART.replace("not items", "len(items) == 0") + "# mine"
    assert (root / "cart.py").read_bytes() == expected.replace("\n", newline).encode()


def test_where_the_file_has_moved_on_it_says_so_and_changes_nothing(shop, root, cli):
    moved_on = (root / "cart.py").read_text().replace(".get(code)", ".get(code) or 0")
    (root / "cart.py").write_text(moved_on)
    code, name, message = cli.error("impact", "last:3", "--patch")
    assert (code, name, "cart.py: its lines" in message) == (
        1,
        "impact.conflict",
        True,
    )
    assert (root / "cart.py").read_text() == moved_on
    assert cli.error("impact", "last:1", "--patch")[0] == 2


def test_the_patch_deletes_a_created_file_whatever_its_name(project, root):
    run = session()
    run.create('naïve "tax".py', "RATE = 20\n")
    import_session(project, run)
    (root / 'naïve "tax".py').write_text("RATE = 20\n")
    apply_patch_of("last:1", root)
    assert not (root / 'naïve "tax".py').exists()
