"""`still_used` and `--check`."""

import json

import pytest

from tests.impact.support import CART, RATE, checked_out, numbers
from tests.impact.undo.support import commit_all, having_read
from tests.support import every_byte


@pytest.fixture
def shop(project):
    run = having_read(cart=CART, api="import cart\n\n\ndef checkout(request):\n    return 0\n")
    run.edit("cart.py", "def total(", RATE + "def total(")
    run.edit("api.py", "return 0", "return cart.coupon_rate(request) + cart.total(request)")
    run.edit("cart.py", "return not items", "return not coupon_rate(items)")
    run.edit("cart.py", "sum(items)", "round(sum(items))")
    return checked_out(project, run)


def test_it_warns_of_todays_lines_that_use_a_removed_name(shop, cli):
    uses = cli.json("impact", "last:3", "--patch")["still_used"]
    assert [(use["path"], use["line"], use["name"]) for use in uses] == [
        ("api.py", 5, "coupon_rate"),
        ("cart.py", 10, "coupon_rate"),
    ]
    assert numbers(shop, [use["step"] for use in uses]) == [4, 5]
    ran = cli("impact", "last:3", "--patch")
    assert (ran.code, ran.out) == (0, shop.undo_patch("last:3").patch)
    assert "removes coupon_rate, still used in 2 lines" in ran.err and "api.py:5" in ran.err


@pytest.mark.parametrize(
    ("path", "text", "imported", "name"),
    [
        ("a.py", "# top\n\n\ndef f(x):\n    return x\n", "from math import floor", "floor"),
        (
            "a.ts",
            "// top\n\n\nfunction f(x) {\n  return x\n}\n",
            "import {floor} from 'm'",
            "floor",
        ),
        (
            "a.go",
            "package a // top\n\n\nfunc f(x int) int {\n\treturn x\n}\n",
            'import "math"',
            "math.Abs",
        ),
    ],
)
def test_it_warns_of_lines_that_need_a_removed_import(project, path, text, imported, name):
    run = having_read()
    run.create(path, text)
    run.edit(path, "top\n", f"top\n{imported}\n")
    run.edit(path, "return x", f"return {name}(x)")
    uses = checked_out(project, run).undo_patch("last:2").still_used
    assert [(use.path, use.line, use.name) for use in uses] == [(path, 6, name.partition(".")[0])]


def test_a_function_that_is_only_changed_back_is_no_cause_for_warning(shop):
    assert shop.undo_patch("last:6").still_used == ()


@pytest.mark.parametrize("has_git", [True, False])
def test_the_check_runs_on_a_patched_copy_of_the_tree_as_it_is(shop, root, has_git):
    if has_git:
        commit_all()
    (root / "notes.txt").write_text("untracked\n")
    (root / "cart.py").write_text((root / "cart.py").read_text() + "# uncommitted\n")
    before = {path: data for path, data in every_byte(root).items() if ".nooa" not in path}
    command = "cat notes.txt && tail -1 cart.py && ! grep round cart.py && rm *.py"
    check = shop.undo_patch("last:6", check=command).check
    assert (check.outcome, check.output) == ("passed", "untracked\n# uncommitted\n")
    assert before == {path: data for path, data in every_byte(root).items() if ".nooa" not in path}


@pytest.mark.parametrize(
    ("command", "outcome", "exit_code"),
    [("grep round cart.py", "failed", 1), ("./no-such-program", "unknown", 127)],
)
def test_a_check_that_does_not_pass_is_an_error_beside_the_patch(
    shop, cli, command, outcome, exit_code
):
    ran = cli("impact", "last:6", "--patch", "--check", command, "--json")
    answer = json.loads(ran.out)
    assert (ran.code, answer["error"]["code"]) == (1, "impact.check_failed")
    assert (answer["check"]["outcome"], answer["check"]["exit_code"]) == (outcome, exit_code)
    assert "+    return sum(items)" in answer["patch"]
