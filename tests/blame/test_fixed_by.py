"""`blame --fixed-by`: from a bug fix to the steps that wrote the bug."""

from tests.blame.support import add_rate
from tests.support import git


def suspects(team, answer, field="introduced_by"):
    return [(team.name_of(each["id"]), each["lines"]) for each in answer[field]]


def test_the_writers_of_the_changed_lines_come_most_lines_first(team, cli):
    team.agent("round", lambda run: run.edit("cart.py", "return subtotal", "return int(subtotal)"))
    team.agent("rate", add_rate)
    team.commit()

    def mend(run):
        run.edit("cart.py", "int(subtotal)", "round(subtotal, 2)")
        run.edit("cart.py", "return 0\n    return KNOWN", "return 0.0\n    return +KNOWN")
        run.edit("cart.py", "total(items):", "total(items=()):")

    team.agent("mend", mend)
    fix = team.commit()
    team.write("cart.py", "")
    answer = cli.json("blame", "--fixed-by", fix[:8])
    assert (suspects(team, answer), answer["unattributed"]) == ([("rate", 2), ("round", 1)], 1)
    assert "cart.py:9  return int(subtotal)" in cli("blame", "--fixed-by", fix).out


def test_a_fix_that_renames_the_file_is_followed(team, cli):
    team.agent("rate", add_rate)
    team.commit()
    git("mv", "cart.py", "basket.py")
    team.replace("basket.py", "/ 100", "/ 1000")
    assert suspects(team, cli.json("blame", "--fixed-by", team.commit())) == [("rate", 1)]


def test_a_fix_of_indentation_leads_to_the_step_that_indented(team, cli):
    team.agent("indent", lambda run: run.edit("cart.py", "    return sub", "        return sub"))
    team.commit()
    team.replace("cart.py", "        return sub", "    return sub")
    assert suspects(team, cli.json("blame", "--fixed-by", team.commit())) == [("indent", 1)]


def test_a_fix_that_only_adds_names_the_steps_beside_it(team, cli):
    team.agent("rate", add_rate)
    team.commit()
    team.replace("cart.py", "    if code", "    code = code.upper()\n    if code")
    answer = cli.json("blame", "--fixed-by", team.commit())
    assert (answer["introduced_by"], suspects(team, answer, "beside")) == ([], [("rate", 2)])
    assert "beside the work" in cli("blame", "--fixed-by", "HEAD").out


def test_a_first_commit_fixes_nothing_and_a_wrong_call_is_refused(team, cli):
    assert cli.json("blame", "--fixed-by", "HEAD")["introduced_by"] == []
    assert "No commit is named" in cli.error("blame", "--fixed-by=-p")[2]
    assert "or --fixed-by" in cli.error("blame", "cart.py", "--fixed-by", "HEAD")[2]
