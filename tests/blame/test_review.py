"""`review`: the steps and the requests behind a diff's hunks."""

import pytest

from tests.blame.support import CART, RATE, add_rate
from tests.support import git


def hunks(team, range_text=None, path="cart.py"):
    """For each hunk of a file: its first and last line, and the names of its steps' runs."""
    [file] = [file for file in team.project.review(range_text).files if file.path == path]
    return [(h.start, h.end, [team.name_of(step) for step in h.steps]) for h in file.hunks]


def remove_subtotal(run):
    run.edit("cart.py", "    subtotal = sum(item.price for item in items)\n", "")


def test_a_branch_with_uncommitted_work(team, cli):
    git("switch", "--create", "coupons")
    rate = team.agent("rate", add_rate)
    team.commit()
    tax = team.agent("tax", lambda run: run.create("tax.py", "TAX_PERCENT = 20\n"))
    team.replace("cart.py", "return subtotal", "return a_person_typed_this()")

    answer = cli.json("review")

    assert hunks(team) == [(1, 6, ["rate"]), (9, 9, [])]
    assert hunks(team, path="tax.py") == [(1, 1, ["tax"])]
    assert (answer["runs"], answer["rev"]) == ([rate.id, tax.id], None)
    assert answer["summary"] == {"added": 8, "attributed": 7, "removed": 1}
    asked = [(each["text"], each["lines"]) for each in answer["requests"]]
    assert asked == [("Do the rate work", 6), ("Do the tax work", 1)]
    by_hand = answer["files"][0]["hunks"][1]
    assert (by_hand["steps"], by_hand["check"], by_hand["check_step"]) == ([], "none", None)


def test_a_commit_is_read_as_it_was(team):
    team.agent("rate", add_rate)
    commit = team.commit()
    team.agent("later", lambda run: run.edit("cart.py", "/ 100", "/ 1000"))
    team.commit()
    assert hunks(team, commit) == [(1, 6, ["rate"])]
    assert hunks(team, f"{commit}^..") == [(1, 6, ["rate", "later"])]
    assert team.project.review(commit).rev == commit


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_branch_that_is_older_than_the_commit_it_was_merged_into(team, how):
    git("switch", "--create", "coupons")
    team.agent("rate", add_rate)
    team.agent("short", lambda run: run.create("a.py", "N = 1\n"))
    team.commit()
    git("switch", "main")
    team.write("other.py", "import os\n")
    team.commit()
    git("merge", how, "--no-commit", "coupons")
    merge = team.commit()
    assert hunks(team, merge) == [(1, 6, ["rate"])]
    assert hunks(team, merge, "a.py") == [(1, 1, ["short"])]


def test_a_squashed_branch_that_waited_for_weeks(team):
    def work(run):
        add_rate(run)
        run.create("a.py", "N = 1\n")

    git("switch", "--create", "coupons")
    team.agent("rate", work)
    team.commit()
    git("switch", "main")
    for _ in range(15):
        team.commit("Other work", "--allow-empty")
    git("merge", "--squash", "coupons")
    merge = team.commit()
    assert hunks(team, merge) + hunks(team, merge, "a.py") == [(1, 6, ["rate"]), (1, 1, ["rate"])]


@pytest.mark.parametrize("new", ["        return KNOWN_COUPONS[code].percent / 100", "{}0"])
def test_a_person_s_touch_is_not_given_to_the_step_that_first_wrote_the_line(team, new):
    team.agent("rate", add_rate)
    team.commit()
    old = "    return KNOWN_COUPONS[code].percent / 100"
    team.replace("cart.py", old, new.format(old))
    assert team.writers("cart.py:4") != [None]
    assert hunks(team) == [(4, 4, [])]


def test_a_person_s_copy_is_not_given_to_the_step_that_wrote_the_original(team):
    team.agent("rate", add_rate)
    team.commit()
    team.write("copy.py", RATE)
    assert team.writers("copy.py:1") == ["rate moved"]
    assert hunks(team, path="copy.py") == [(1, 4, [])]


def test_re_indented_lines_go_to_the_step_that_indented_them(team):
    team.agent("rate", add_rate)
    team.commit()
    line = "return KNOWN_COUPONS[code].percent / 100"
    team.agent("indent", lambda run: run.edit("cart.py", line, f"    {line}"))
    assert hunks(team) == [(4, 4, ["indent"])]


def test_deleted_lines_go_to_the_step_that_removed_them(team):
    team.agent("remove", remove_subtotal)
    commit = team.commit()
    team.write("cart.py", CART)
    team.agent("again", remove_subtotal)
    assert hunks(team, commit) == [(2, 1, ["remove"])]


def test_lines_that_were_put_back_were_not_removed_by_the_earlier_step(team):
    team.agent("remove", remove_subtotal)
    team.agent("back", lambda run: run.edit("cart.py", run.files["cart.py"], CART))
    team.replace("cart.py", "    subtotal = sum(item.price for item in items)\n", "")
    assert hunks(team) == [(2, 1, [])]


def test_a_deleted_file_goes_to_the_command_that_deleted_it(team):
    team.agent("delete", lambda run: run.bash("rm cart.py"))
    (team.root / "cart.py").unlink()
    assert hunks(team) == [(1, 0, ["delete"])]


def test_a_sub_agent_s_work_answers_the_person_s_request(team):
    def delegate(run):
        with run.agent("Rates", "Write coupon_rate", "Done"):
            add_rate(run)

    run = team.agent("rate", delegate)
    [request] = team.project.review().requests
    assert (request.run, request.text) == (run.id, "Do the rate work")


def test_files_that_cannot_be_blamed_are_listed(team, cli):
    team.write("-a picture.png", "\0")
    team.write("huge.txt", "a long line of data\n" * 10 + "x" * 2**25)
    text = cli("review").out
    assert "-a picture.png  not read as text" in text
    assert "huge.txt  not read as text" in text


def test_without_a_repository_or_a_revision_it_says_so(cli):
    assert "no repository" in cli.error("review")[2]
    git("init")
    assert "Nothing has changed." in cli("review").out
    assert "no commits yet" in cli.error("review", "HEAD")[2]


def test_it_can_be_cancelled(team):
    def cancel():
        raise InterruptedError

    team.agent("rate", add_rate)
    with pytest.raises(InterruptedError):
        team.project.snapshot().review(None, cancel)
