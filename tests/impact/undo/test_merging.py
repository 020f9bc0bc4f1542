"""Taking one edit back from a file that has moved on."""

import random

import pytest

from replay_tui import Project
from tests.impact.support import (
    CART,
    RATE,
    after_the_target,
    checked_out,
    from_the_edits_alone,
    numbers,
    worked_on,
)
from tests.impact.undo.support import applied, commit_all, having_read, taken_back
from tests.support import NOW, day, git, import_session, session

TAX = "def tax(amount):\n    return amount * TAX_RATE\n\n\n"


@pytest.fixture(params=[lambda run: run, from_the_edits_alone], ids=["files", "edits alone"])
def recorded(request):
    return request.param


def by_hand(root, old, new, path="cart.py"):
    content = (root / path).read_text()
    assert old in content
    (root / path).write_text(content.replace(old, new))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_takes_back_a_later_edit_of_its_lines_and_keeps_the_rest(
    project, root, recorded, newline
):
    checked_out(project, recorded(worked_on()))
    (root / "cart.py").write_text((root / "cart.py").read_text() + "# mine", newline=newline)
    undo = project.undo_patch("last:3")
    expected = CART.replace("not items", "len(items) == 0") + "# mine"
    assert (taken_back(project, undo), numbers(project, undo.dependents)) == ([3, 5], [5])
    assert applied(project, undo) == expected.replace("\n", newline)


def test_a_later_edit_that_is_not_in_this_tree_is_left_out(project, root, recorded):
    import_session(project, recorded(worked_on()))
    (root / "cart.py").write_text(RATE + CART)
    undo = project.undo_patch("last:3")
    assert (taken_back(project, undo), applied(project, undo)) == ([3], CART)


def test_of_two_rival_edits_it_takes_back_the_one_in_this_tree(project, root):
    first = after_the_target()
    import_session(project, first)
    for number, line in ((2, "COUPONS.get(code, 0)"), (3, "COUPONS.get(code, None)")):
        rival = having_read(f"rival{number}", day(number), cart=first.files["cart.py"])
        rival.edit("cart.py", "COUPONS[code]", line)
        import_session(project, rival)
    (root / "cart.py").write_text((RATE + CART).replace("COUPONS[code]", "COUPONS.get(code, 0)"))
    undo = project.undo_patch(f"{first.id}:3")
    assert (taken_back(project, undo), applied(project, undo)) == ([3, 5], CART)


def test_lines_changed_by_hand_are_a_conflict(project, root, cli, recorded):
    checked_out(project, recorded(worked_on()))
    by_hand(root, ".get(code)", ".get(code) or 0")
    moved_on = (root / "cart.py").read_text()
    code, name, message = cli.error("impact", "last:3", "--patch")
    assert (code, name, "cart.py: its lines" in message) == (1, "impact.conflict", True)
    assert message.endswith("(line 2).")
    assert (root / "cart.py").read_text() == moved_on
    assert cli.error("impact", "last:1", "--patch")[0] == 2


def test_a_line_added_by_hand_to_its_function_is_a_conflict(project, root):
    checked_out(project, after_the_target())
    by_hand(root, "COUPONS[code]\n", "COUPONS[code]\n    log(code)\n")
    assert project.undo_patch("last:3").conflicts["cart.py"].endswith("(line 3)")


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("amount * TAX_RATE", "amount * RATES[0]", "line 8"),
        ("    return amount * TAX_RATE\n", "    log()\n    return 0\n", "lines 8-9"),
        ("    return COUPONS[code]\n", "", "lines 3-6"),
    ],
    ids=["reworded", "replaced", "deleted"],
)
def test_a_conflict_names_the_lines_as_they_are_numbered_today(
    project, root, recorded, old, new, place
):
    run = having_read(cart=CART)
    run.edit("cart.py", "def total(", RATE + TAX + "def total(")
    checked_out(project, recorded(run))
    by_hand(root, "def coupon_rate", "import os\n\ndef coupon_rate")
    by_hand(root, old, new)
    assert project.undo_patch("last:2").conflicts["cart.py"].endswith(f"({place})")


def test_a_conflict_quotes_a_line_that_has_no_place_in_the_file(project, root, recorded):
    checked_out(project, recorded(after_the_target()))
    (root / "cart.py").write_text("print('Something else')\n")
    assert "`def coupon_rate(code):`" in project.undo_patch("last:3").conflicts["cart.py"]


def test_a_line_added_by_a_step_to_its_function_goes_with_it(project):
    run = after_the_target()
    run.edit("cart.py", "COUPONS[code]\n", "COUPONS[code]\n    log(code)\n")
    undo = checked_out(project, run).undo_patch("last:3")
    assert (taken_back(project, undo), applied(project, undo)) == ([3, 4], CART)


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_function_put_between_two_of_its_own_is_spared(project, root, is_recorded):
    run, mine = having_read(cart=CART), "def mine():\n    return 1\n\n\n"
    run.edit("cart.py", "def total(", RATE + TAX + "def total(")
    if is_recorded:
        run.edit("cart.py", "def tax(", mine + "def tax(")
    import_session(project, run)
    (root / "cart.py").write_text(RATE + mine + TAX + CART)
    assert applied(project, project.undo_patch("last:2")) == mine + CART


def test_a_change_that_is_not_there_is_not_made_up(project, root):
    import_session(project, after_the_target())
    (root / "cart.py").write_text(CART)
    undo = project.undo_patch("last:3")
    assert (undo.patch, undo.conflicts) == ("", {"cart.py": "the change is no longer in the file"})


def test_lines_are_not_put_back_into_a_function_that_has_since_been_deleted(project):
    run = having_read(cart=TAX + CART)
    run.edit("cart.py", "amount * TAX_RATE", "round(amount * TAX_RATE)")
    run.edit("cart.py", "round(amount * TAX_RATE)", "round(amount * TAX_RATE, 2)")
    run.edit("cart.py", run.files["cart.py"].removesuffix(CART), "")
    undo = checked_out(project, run).undo_patch("last:2")
    assert (undo.patch, list(undo.conflicts)) == ("", ["cart.py"])


def test_a_twin_of_its_line_is_not_mistaken_for_it(project, root):
    body = "def {0}(order):\n    {0}_the_goods(order)\n    return {1}\n\n\n"
    run = having_read(cart=body.format("ship", "None") + body.format("bill", "order.total"))
    run.edit("cart.py", "return None", "return order.total")
    checked_out(project, run)
    assert project.undo_patch("last:2").patch.count("+    return None\n \n \n def bill") == 1
    (root / "cart.py").write_text(body.format("ship", "0") + body.format("bill", "order.total"))
    assert list(project.undo_patch("last:2").conflicts) == ["cart.py"]


def test_removed_lines_come_back_once(project, root):
    run = having_read(cart=RATE + TAX + CART)
    run.edit("cart.py", TAX, "")
    checked_out(project, run)
    by_hand(root, "not items", "items == []")
    expected = RATE + TAX + CART.replace("not items", "items == []")
    assert applied(project, project.undo_patch("last:2")) == expected
    assert project.undo_patch("last:2").patch == ""


def test_it_follows_a_formatter(project, root):
    run = having_read(cart=CART)
    run.edit("cart.py", "sum(items)", "round(sum(items), digits('cents'))")
    import_session(project, run)
    wrapped = 'round(\n\t\tsum(items),\n\t\tdigits("cents"),\n\t)'
    with_tabs = CART.replace("    ", "\t")
    (root / "cart.py").write_text(with_tabs.replace("sum(items)", wrapped))
    assert applied(project, project.undo_patch("last:2")) == with_tabs


@pytest.mark.parametrize("is_committed", [True, False])
def test_it_follows_a_rename_that_only_git_knows(project, is_committed):
    run = having_read(cart=RATE + TAX + CART)
    run.edit("cart.py", TAX, "")
    checked_out(project, run)
    commit_all()
    git("mv", "cart.py", "basket.py")
    if is_committed:
        commit_all()
    assert applied(project, project.undo_patch("last:2"), "basket.py") == RATE + TAX + CART


def test_it_follows_code_into_another_file(project, root):
    run, code = having_read(cart=CART), TAX.replace("TAX_RATE", "rate_of_tax(country, category)")
    run.edit("cart.py", "def total(", code + "def total(")
    import_session(project, run)
    (root / "cart.py").write_text(CART)
    (root / "taxes.py").write_text(code + "RATES = {}\n")
    assert applied(project, project.undo_patch("last:2"), "taxes.py") == "RATES = {}\n"


def test_it_deletes_a_created_file_whatever_its_name(project):
    run = session()
    run.create('naïve "tax".py', "RATE = 20\n")
    undo = checked_out(project, run).undo_patch("last:1")
    assert applied(project, undo, 'naïve "tax".py') is None


def test_a_created_file_with_work_by_hand_is_not_deleted(project, root):
    run = session()
    run.create("tax.py", TAX)
    import_session(project, run)
    (root / "tax.py").write_text(TAX + RATE)
    reason = "other work has been added to the file since it was created (lines 5-6)"
    assert project.undo_patch("last:1").conflicts == {"tax.py": reason}


def test_the_patch_applies_in_a_project_that_is_one_folder_of_its_repository(root):
    git("init", "-q")
    (root / "service").mkdir()
    project = checked_out(Project(root / "service", now=NOW), after_the_target())
    assert applied(project, project.undo_patch("last:3")) == CART


def test_it_needs_no_git(project, monkeypatch):
    checked_out(project, worked_on())
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        undo = Project(project.root, now=NOW).undo_patch("last:3")
    assert "coupon_rate" not in applied(project, undo)


@pytest.mark.parametrize("seed", range(8))
def test_taking_back_a_run_of_random_edits_gives_the_file_as_it_was(project, seed):
    chance = random.Random(seed)

    def lines(count):
        kinds = ("", "}", "    return nil", "if failed {", "    call({})", "value = {}")
        return [
            k.replace("{}", str(chance.random())) + "\n" for k in chance.choices(kinds, k=count)
        ]

    original = "".join(lines(30))
    run = having_read(cart=original)
    for _ in range(12):
        old = run.files["cart.py"]
        new, start = old.splitlines(keepends=True), chance.randrange(old.count("\n"))
        new[start : start + chance.randrange(4)] = lines(chance.randrange(5))
        run.edit("cart.py", old, "".join(new))
    assert applied(project, checked_out(project, run).undo_run("last")) == original
