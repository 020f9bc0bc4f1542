"""`--upstream`, `--file` and `--patch`."""

import subprocess

import pytest

from tests.impact.support import CART, after_the_target, from_the_edits_alone
from tests.support import COMMAND, git, import_session, session


def worked_on():
    run = after_the_target()
    run.edit("cart.py", "return not items", "return len(items) == 0")
    run.edit("cart.py", "return COUPONS[code]", "return COUPONS.get(code)")
    run.edit("api.py", "return 0", "return coupon_rate(request)")
    return run


@pytest.fixture(params=[lambda run: run, from_the_edits_alone], ids=["files", "edits alone"])
def shop(request, project, root):
    run = request.param(worked_on())
    import_session(project, run)
    for path, content in run.files.items():
        (root / path).write_text(content)
    return project


def numbers(project, ids):
    calls = [node.id for node in project.nodes()]
    return [calls.index(node_id) + 1 for node_id in ids]


def test_upstream_lists_what_a_step_rested_on(project, cli):
    import_session(project, worked_on())
    found = cli.json("impact", "last:5", "--upstream")["impact"]
    assert numbers(project, [step["id"] for step in found]) == [1, 3]
    assert [step["grade"] for step in found] == ["likely", "breaks"]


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
