"""Which step gets each line, as people, formatters and git work on the code."""

import random

import pytest

from tests.blame.support import CART, RATE, Team, add_rate, overwrite, started
from tests.impact.support import without_file_contents
from tests.support import git

PERSON = [None] * 3


@pytest.fixture(params=[lambda run: run, without_file_contents], ids=["files", "edits alone"])
def team(request, project):
    return started(project, request.param)


def test_short_and_blank_lines_go_with_the_lines_around_them(team):
    team.agent("rate", add_rate)
    assert team.writers("cart.py") == ["rate"] * 6 + PERSON


def test_the_last_writer_of_a_line_gets_it(team):
    team.agent("rate", add_rate)
    before = team.commit()
    team.agent("mend", lambda run: run.edit("cart.py", "percent / 100", "fraction"))
    assert team.writers("cart.py:3-4") == ["rate", "mend"]
    assert team.writers("cart.py:3-4", before) == ["rate", "rate"]


def test_the_same_text_in_two_places_has_two_writers(team):
    guard = "    if request.user is None:\n        raise PermissionError(request)\n"
    for name in ("show", "remove"):
        function = f"def {name}_the_cart(request):\n{guard}    return request.cart.{name}()\n"
        team.agent(
            name, lambda run, new=function: run.edit("cart.py", "def total(", new + "def total(")
        )
    assert team.writers("cart.py") == ["show"] * 4 + ["remove"] * 4 + PERSON


def test_a_step_that_ran_after_the_commit_did_not_write_the_line(team):
    team.write("cart.py", RATE)
    team.commit()
    team.write("cart.py", CART)
    team.agent("late", add_rate)
    git("checkout", "cart.py")
    assert team.writers("cart.py") == [None] * 4


@pytest.mark.parametrize("records_the_file", [True, False])
def test_a_rewrite_does_not_get_the_lines_that_it_kept(team, records_the_file):
    team.agent("rate", add_rate)
    content = (team.root / "cart.py").read_text() + "DEFAULT_CURRENCY = 'EUR'\n"
    team.agent(
        "whole", lambda run: overwrite(run, "cart.py", content, records_the_file=records_the_file)
    )
    assert team.writers("cart.py") == ["rate"] * 6 + PERSON + ["whole"]


def test_a_step_that_only_indents_a_line_is_named_beside_its_writer(team):
    team.agent("rate", add_rate)
    old = "    return KNOWN_COUPONS[code].percent / 100"
    team.agent(
        "wrap", lambda run: run.edit("cart.py", old, f"    with coupon_table_lock:\n    {old}")
    )
    assert team.writers("cart.py:4-5") == ["wrap", "rate reformatted"]
    assert team.name_of(team.project.blame_lines("cart.py:5").lines[0].rearranged_by) == "wrap"


def test_a_formatter_is_followed(team):
    team.agent("rate", add_rate)
    team.replace("cart.py", "    ", "\t")
    team.replace("cart.py", "def coupon_rate(code):", "def coupon_rate(\n\tcode,\n):")
    team.commit()
    assert team.writers("cart.py:1-6") == ["rate reformatted"] * 6


def test_lines_that_a_formatter_joined_are_followed(team):
    call = "RATES = load_rates(\n    'coupons.toml',\n    strict=True,\n)\n"
    team.agent("load", lambda run: run.edit("cart.py", "def total(", call + "def total("))
    team.write("cart.py", 'RATES = load_rates("coupons.toml", strict=True)\n' + CART)
    assert team.writers("cart.py") == ["load reformatted", *PERSON]


def test_a_small_change_by_a_person_is_a_rewording_and_a_large_one_is_theirs(team):
    team.agent("rate", add_rate)
    team.replace("cart.py", "percent / 100", "percent / 100.0")
    team.replace("cart.py", "if code not in KNOWN_COUPONS:", "if is_expired(lookup(code)):")
    assert team.writers("cart.py:1-4") == ["rate", None, "rate", "rate reworded"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_renamed_file_is_followed(team, is_committed):
    team.agent("rate", add_rate)
    team.commit()
    git("mv", "cart.py", "basket.py")
    if is_committed:
        team.commit()
    assert team.writers("basket.py") == ["rate moved"] * 6 + PERSON


def test_code_that_a_person_moved_to_another_file_is_followed(team):
    team.agent("rate", add_rate)
    team.commit()
    team.write("cart.py", CART)
    team.write("coupons.py", "import decimal\n" + RATE)
    team.commit()
    assert team.writers("coupons.py") == [None] + ["rate moved"] * 4


def test_a_common_line_in_another_file_is_not_moved_code(team):
    line = "from __future__ import annotations, generator_stop\n"
    for name in ("one", "two", "three"):
        team.agent(name, lambda run, name=name: run.create(f"{name}.py", f"{line}{name} = 1\n"))
    team.write("mine.py", line)
    assert team.writers("mine.py") == [None]


def test_a_squash_and_a_rebase_change_nothing(team):
    git("checkout", "--quiet", "-b", "coupons")
    team.agent("rate", add_rate)
    team.commit()
    team.agent("mend", lambda run: run.edit("cart.py", "percent / 100", "fraction"))
    team.commit()
    expected = ["rate"] * 3 + ["mend"]
    git("checkout", "--quiet", "main")
    team.write("tax.py", "RATE = 19\n")
    team.commit()
    git("rebase", "--quiet", "main", "coupons")
    assert team.writers("cart.py:1-4") == expected
    git("reset", "--quiet", "--soft", "main")
    team.commit()
    assert team.writers("cart.py:1-4") == expected


def test_lines_that_were_removed_and_typed_again_elsewhere_have_no_step(team):
    body = "    if code not in KNOWN_COUPONS:\n        raise UnknownCoupon(code)\n"
    team.agent("rate", lambda run: run.edit("cart.py", "    subtotal =", body + "    subtotal ="))
    team.commit()
    team.agent("drop", lambda run: run.edit("cart.py", body + "    subtotal =", "    subtotal ="))
    team.commit()
    team.write("cart.py", CART + "def check_the_coupon(code):\n" + body)
    team.commit()
    assert team.writers("cart.py") == [None] * 6


def test_a_removal_that_was_taken_back_changes_nothing(team):
    team.agent("rate", add_rate)
    kept = (team.root / "cart.py").read_text()
    team.agent("drop", lambda run: run.edit("cart.py", RATE, ""))
    team.write("cart.py", kept)
    assert team.writers("cart.py:1-4") == ["rate"] * 4


@pytest.mark.parametrize(
    "command",
    [
        f"cat >> cart.py <<'EOF'\n{RATE}EOF",
        f"python3 - <<'EOF'\nopen('cart.py', 'a').write('''{RATE}''')\nEOF",
    ],
    ids=["cat", "script"],
)
def test_text_written_through_the_shell_counts(team, command):
    team.agent("shell", lambda run: run.bash(command))
    team.write("cart.py", CART + RATE)
    assert team.writers("cart.py") == PERSON + ["shell"] * 4


def test_a_substitution_gets_the_lines_that_it_changed_and_no_later_ones(team):
    team.agent("sed", lambda run: run.bash("sed -i 's/subtotal/amount/g' cart.py"))
    team.replace("cart.py", "subtotal", "amount")
    team.commit()
    team.write("cart.py", (team.root / "cart.py").read_text() + "print(amount)\n")
    team.commit()
    assert team.writers("cart.py") == [None, "sed", "sed", None]


def test_a_failed_edit_wrote_nothing(team):
    team.agent("failed", lambda run: run.edit("cart.py", "def absent(", RATE))
    team.write("cart.py", RATE)
    assert team.writers("cart.py") == [None] * 4


def test_where_a_repeated_line_cannot_be_placed_it_says_so(project):
    team = Team(project, without_file_contents)
    team.write("cart.py", "start()\nend()\n")
    team.agent("retry", lambda run: run.edit("cart.py", "end()", "retry_the_payment()"))
    team.write("cart.py", "start()\nretry_the_payment()\npause()\nretry_the_payment()\n")
    lines = project.blame_lines("cart.py").lines
    assert [line.step for line in lines] == [None] * 4
    assert [len(line.candidates) for line in lines] == [0, 1, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_every_line_of_a_random_history_gets_its_writer(team, seed, commits):
    chance = random.Random(seed)
    lines = [(text, None) for text in CART.splitlines()]
    for turn in range(10):
        name = f"run {turn}" if chance.random() < 0.7 else None
        words = ["".join(chance.choices("abcdefghijklmnop", k=9)) for _ in range(3)]
        new = [f"if {words[0]}.is_ready():", f"    {words[1]}({words[2]})", "    return", ""]
        at = chance.choice([i for i, (text, _) in enumerate(lines) if text[:2] in ("if", "de")])
        old, text = lines[at][0], "\n".join([*new, lines[at][0]])
        if name:
            team.agent(name, lambda run, old=old, text=text: run.edit("cart.py", old, text))
        else:
            team.replace("cart.py", old, text)
        lines[at:at] = [(line, name) for line in new]
        if commits and chance.random() < 0.3:
            team.commit()
    # Git may take one block's `return` for the next one's, and no step goes against git's times.
    checked = [i for i, (text, _) in enumerate(lines) if "(" in text or not commits]
    writers = team.writers("cart.py")
    assert [writers[i] for i in checked] == [lines[i][1] for i in checked]
