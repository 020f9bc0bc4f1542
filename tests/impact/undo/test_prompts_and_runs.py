"""Taking back all that a prompt or a run did."""

import pytest

from tests.impact.support import CART, checked_out
from tests.impact.undo.support import (
    API,
    applied,
    commit_all,
    first_prompt,
    having_read,
    with_coupons,
)
from tests.support import day

EMPTY = ("not items", "len(items) == 0")


def test_a_prompt_goes_with_its_sub_agent_and_spares_the_next_prompt(project, root):
    run = with_coupons()
    run.prompt("Tidy up")
    run.edit("cart.py", *EMPTY)
    undo = checked_out(project, run).undo_patch(first_prompt(project))
    assert (len(undo.steps), undo.dependents, undo.still_used) == (4, (), ())
    assert applied(project, undo) == CART.replace(*EMPTY)
    assert ((root / "api.py").read_text(), (root / "coupons.py").exists()) == (API, False)


def later_run(project, run):
    checked_out(project, run)
    return having_read("two", day(2), **{p.removesuffix(".py"): c for p, c in run.files.items()})


def test_a_run_spares_a_later_run(project, cli):
    run = with_coupons()
    later = later_run(project, run)
    later.edit("cart.py", *EMPTY)
    undo = checked_out(project, later).undo_run(run.id)
    assert cli("impact", "--run", run.id, "--patch").out == undo.patch
    assert applied(project, undo) == CART.replace(*EMPTY)


def test_a_file_that_later_work_has_added_to_is_a_conflict_and_the_rest_is_given(project):
    run = with_coupons()
    later = later_run(project, run)
    later.edit("coupons.py", "0.1}\n", "0.1}\nGIFT_CARDS = {}\n")
    undo = checked_out(project, later).undo_run(run.id)
    assert list(undo.conflicts) == ["coupons.py"]
    assert "-def coupon_rate" in undo.patch and "GIFT_CARDS" not in undo.patch


def test_what_a_later_run_wrote_over_is_skipped_and_named(project, root, cli):
    run = with_coupons()
    later = later_run(project, run)
    later.edit("api.py", later.files["api.py"], "class Checkout:\n    pass\n")
    undo = checked_out(project, later).undo_run(run.id)
    assert "api.py: the change is no longer" in cli("impact", "--run", run.id, "--patch").err
    assert (applied(project, undo), list(undo.skipped)) == (CART, ["api.py"])
    assert (root / "api.py").read_text() == later.files["api.py"]


def test_its_own_rename_is_taken_back_and_scratch_files_are_no_trouble(project, root):
    run = having_read(cart=CART)
    run.create("scratch.py", "print(1)\n")
    run.bash("git mv cart.py basket.py && rm scratch.py && echo done > /var/notes.txt")
    run.files = {"basket.py": CART}
    run.read("basket.py")
    run.edit("basket.py", *EMPTY)
    undo = checked_out(project, run).undo_run("last")
    assert undo.skipped == {"/var/notes.txt": "it is outside the project"}
    assert (applied(project, undo), (root / "basket.py").exists()) == (CART, False)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_file_that_it_removed_comes_back_from_git(project, root, is_committed):
    run = having_read(cart=CART, api=API)
    run.bash("rm cart.py")
    checked_out(project, run)
    commit_all()
    (root / "cart.py").unlink()
    if is_committed:
        commit_all()
    assert applied(project, project.undo_run("last")) == CART


def test_a_change_whose_text_is_not_recorded_is_a_conflict(project):
    run = with_coupons()
    run.bash("python generate.py > api.py && rm old.py")
    assert checked_out(project, run).undo_run("last").conflicts == {
        "api.py": "the text of the change is not recorded",
        "old.py": "its content is not recorded",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        ["--patch"],
        ["last:4", "--run", "last", "--patch"],
        ["--run", "last"],
        ["--run", "no-such-run", "--patch"],
        ["last:4", "--check", "true"],
        ["last:4", "--patch", "--check", " "],
        ["last:4", "--patch", "--upstream"],
    ],
    ids=" ".join,
)
def test_bad_input_is_refused(project, cli, arguments):
    checked_out(project, with_coupons())
    assert cli.error("impact", *arguments)[0] == 2
