"""What of a step still stands, who uses it today, and which later changes rest on it."""

import json

import pytest

from tests.blame.support import CART, RATE, Team, add_rate
from tests.impact.support import without_file_contents
from tests.support import import_session, process, session

API = "import cart\n\ndef checkout(request):\n    return 0\n"


@pytest.fixture(params=[lambda run: run, without_file_contents], ids=["files", "edits alone"])
def team(request, project):
    """An agent has added `coupon_rate`, in the step `team.target`."""
    team = Team(project, request.param)
    team.write("cart.py", CART)
    team.write("api.py", API)
    team.commit()
    team.target = f"{team.agent('rate', add_rate).id}:3"
    team.commit()
    return team


def answer(team, cli):
    found = cli.json("impact", team.target)
    standing = [(span["path"], span["start"], span["end"]) for span in found["standing"]]
    uses = [
        (use["path"], use["line"], use["name"], team.name_of(use["step"])) for use in found["uses"]
    ]
    return standing, uses, list(map(team.name_of, found["changes"]))


def use_it(run):
    run.edit("api.py", "return 0", "return cart.coupon_rate(request.code)")


def test_uses_are_found_whoever_wrote_them(team, cli):
    team.agent("use", use_it)
    team.write("report.py", "from cart import coupon_rate\n")
    assert answer(team, cli) == (
        [("cart.py", 1, 6)],
        [("api.py", 4, "coupon_rate", "use"), ("report.py", 1, "coupon_rate", None)],
        ["use"],
    )


def test_dependence_is_not_passed_on(team, cli):
    team.agent("use", use_it)
    team.agent("page", lambda run: run.create("page.py", "import api\nprint(api.checkout(None))\n"))
    assert answer(team, cli)[2] == ["use"]


def test_a_change_of_which_nothing_stands_is_left_out(team, cli):
    team.agent("use", use_it)
    team.agent("mend", lambda run: run.edit("cart.py", "percent / 100", "fraction_of_the_price"))
    standing, _, changes = answer(team, cli)
    assert (standing[0], changes) == (("cart.py", 1, 3), ["use", "mend"])
    team.write("api.py", API)
    team.replace("cart.py", "return KNOWN_COUPONS[code].fraction_of_the_price", "raise Unknown")
    assert answer(team, cli)[1:] == ([], [])


def test_a_step_of_which_nothing_stands(team, cli):
    team.write("cart.py", CART)
    assert answer(team, cli) == ([], [], [])


def test_code_that_has_moved_stands_and_is_used_in_its_new_place(team, cli):
    team.write("cart.py", CART)
    team.write("coupons.py", RATE)
    team.write("api.py", "import coupons\ncoupons.coupon_rate('TEA')\n")
    assert answer(team, cli)[:2] == ([("coupons.py", 1, 4)], [("api.py", 2, "coupon_rate", None)])


def test_a_prompt_stands_for_the_edits_that_it_led_to(team, cli):
    team.agent("use", use_it)
    team.target = team.project.search("kind:prompt rate")[0].id
    assert answer(team, cli)[::2] == ([("cart.py", 1, 6)], ["use"])


def test_without_a_working_tree_all_direct_changes_are_listed(project, cli):
    run = session(cart=CART, api=API)
    run.read("cart.py")
    add_rate(run)
    run.read("api.py")
    use_it(run)
    run.edit("cart.py", "percent / 100", "fraction")
    run.edit("cart.py", "return subtotal", "return round(subtotal)")
    import_session(project, run)
    found = cli.json("impact", "last:2")
    assert found["changes"] == [project.show(f"last:{number}").node.id for number in (4, 5)]
    assert (found["has_working_tree"], found["standing"]) == (False, [])


def test_the_text_says_first_when_nothing_stands(team, cli):
    team.write("cart.py", CART)
    lines = cli("impact", team.target).out.splitlines()
    assert lines[2] == "Nothing of it stands in the working tree"


def test_the_text_stays_short_however_many_uses_there_are(team, cli):
    for number in range(40):
        team.write(f"page_{number}.py", "import cart\n" + "cart.coupon_rate('TEA')\n" * 20)
    short = cli("impact", team.target).out
    assert "Used on 800 lines in 40 files" in short
    assert "and 760 lines in 38 more files" in short
    assert len(short.splitlines()) < 25
    whole = cli("impact", team.target, "--all").out
    assert f"page_39.py:{', '.join(map(str, range(2, 22)))}" in whole


def test_the_text_marks_guesses(project, cli):
    team = Team(project)
    run = team.agent("rate", lambda run: run.create("rates.rb", "def coupon_rate(code)\nend\n"))
    team.write("cart.rb", "coupon_rate(code)\n")
    text = cli("impact", f"{run.id}:1").out
    assert "(? marks a guess)" in text
    assert "cart.rb:1?" in text


def test_the_grades_are_one_flag_away(team, cli):
    team.agent("use", use_it)
    assert "reads back cart.py" not in cli("impact", team.target).out
    assert "reads back cart.py" in cli("impact", team.target, "--grades").out


def test_lines_that_have_moved_are_found_alike_under_any_hash_seed(project, root):
    blocks = [f"def rate_of_{n}(code):\n    return COUPONS_{n}[code]\n" for n in range(10, 22)]
    run = session()
    run.create("rates.py", "".join(blocks))
    import_session(project, run)
    for number, block in enumerate(blocks):
        (root / f"rate_{number}.py").write_text(block)

    answers = (process("impact", "last:1", "--json", env={"PYTHONHASHSEED": s}) for s in "12")
    first, second = (json.loads(answer.stdout)["standing"] for answer in answers)
    assert first and first == second
