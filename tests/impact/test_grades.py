import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.impact.support import (
    CART,
    RATE,
    after_the_target,
    from_the_edits_alone,
    grades,
    without_file_contents,
)
from tests.support import day, import_session, session


@pytest.fixture(params=["with the files", "from the edits alone"])
def graded(request, project):
    strip = from_the_edits_alone if "alone" in request.param else lambda run: run
    return lambda run, target=3: grades(project, strip(run), target)


def test_edits_break_in_a_chain_and_others_apply_regardless(graded):
    run = after_the_target()
    run.edit("cart.py", "COUPONS[code]", "RATES.lookup(code)")
    run.edit("cart.py", "return not items", "return items == []")
    run.edit("cart.py", "RATES.lookup(", "RATES.find(")
    run.edit("cart.py", "def total(items):\n    return sum(", "def total(items):\n    return fsum(")
    run.edit("cart.py", "(code)\n\n\ndef total(items):", "(code)\n\ndef total(items):")
    assert graded(run) == ["breaks", "order", "breaks", "order", "breaks"]


def test_an_edit_applies_if_its_old_text_occurs_at_all(project):
    run = after_the_target()
    run.edit("cart.py", "    return ", "    return  ")
    assert grades(project, run) != ["breaks"]


def test_a_formatter_between_two_edits_does_not_hide_a_break(project):
    run = after_the_target()
    run.bash("black .")
    run.files["cart.py"] = run.files["cart.py"].replace("    ", "\t")
    run.edit("cart.py", "\treturn COUPONS[code]", "\treturn 0")
    run.edit("cart.py", "\treturn not items", "\treturn False")
    assert grades(project, run) == ["likely", "breaks", "order"]


def test_work_on_a_created_file_breaks(project):
    run = session(cart=CART)
    run.create("tax.py", "print(20)\n")
    run.read("tax.py")
    run.bash("python tax.py")
    run.read("cart.py")
    run.bash("git add tax.py && git commit -m tax")
    assert grades(project, run, 1) == ["breaks", "breaks", "order", "escaped"]


def test_a_dependence_is_inherited_and_says_through_which_step(project, cli):
    run = after_the_target()
    run.edit(
        "api.py", "def checkout", "def apply_code(x):\n    return coupon_rate(x)\n\ndef checkout"
    )
    with run.agent("write tests", "Write tests.", "Done."):
        run.create("test_api.py", "assert apply_code('HALF')\n")
    import_session(project, run)
    impact = cli.json("impact", "last:3")["impact"]
    direct, inherited = (step["reasons"][0] for step in impact if step["grade"] == "likely")
    assert (direct["detail"], direct["via"]) == ("uses coupon_rate", None)
    assert (inherited["detail"], inherited["via"]) == ("uses apply_code", impact[0]["id"])


@pytest.mark.parametrize(
    ("command", "output", "grade"),
    [
        ("pytest", "", "likely"),
        ("pytest tests/test_cart.py", "", "likely"),
        ("pytest tests/test_stock.py", "", "unknown"),
        ("ruff check api.py", "", "order"),
        ("eslint .", "", "order"),
        ("sed -n 1,2p cart.py", RATE, "likely"),
        ("sed -n 9,10p cart.py", "def is_empty(items):", "order"),
        ("grep -rn coupon_rate docs", "", "likely"),
        ("sed -i 's/COUPONS/RATES/' cart.py", "", "breaks"),
        ("sed -i 's/is_empty/has_none/' cart.py", "", "order"),
        ("sed -i 2d cart.py", "", "unknown"),
        ("git checkout -- cart.py", "", "likely"),
        ("git status && ls", "modified: cart.py", "order"),
        ("frobnicate", "", "unknown"),
        ("source ./setup.sh", "", "unknown"),
        ("cp cart.py old_cart.py", "", "likely"),
        ("cd /elsewhere && git commit -am x && git push", "", "order"),
        ("git commit -am rate", "", "escaped"),
        ("git add api.py && git commit -m other && git push", "", "order"),
        ("npm publish", "", "escaped"),
    ],
)
def test_the_grade_of_a_command(project, command, output, grade):
    run = after_the_target()
    run.bash(command, output)
    assert grades(project, run) == [grade]


def test_a_change_escapes_once_by_each_way_and_not_by_what_failed(project):
    run = after_the_target()
    run.bash("git add -A")
    run.bash("git commit -m rate", "hook failed", 1)
    run.bash("git commit -m rate && git push", "[main 1234abc] rate\nrejected", 1)
    for command in ("git push", "git push", "gh pr create"):
        run.bash(command)
    assert grades(project, run) == ["likely", "order", "escaped", "escaped", "order", "escaped"]


@pytest.mark.parametrize(
    "script",
    [
        {"git commit -am x | tail": "order", "git commit --no-verify -am x": "escaped"},
        {
            "git add -A": "likely",
            "git reset cart.py": "order",
            "git commit": "order",
            "git commit -a": "escaped",
        },
        {"git commit -a": "escaped", "git reset --soft HEAD~1": "order", "git commit": "escaped"},
        {
            "git commit -a && git push": "escaped",
            "git push origin x:main": "escaped",
            "git push": "order",
        },
        {"git commit -a && gh pr create": "escaped", "gh pr merge 1": "escaped"},
    ],
)
def test_the_commit_that_carried_it_is_the_one_that_escaped(project, script):
    run = after_the_target()
    for command in script:
        run.bash(command, "hook failed" if "tail" in command else "")
    assert grades(project, run) == list(script.values())


def test_the_trail_follows_a_file_that_is_renamed(graded, project, root):
    run = after_the_target()
    run.bash("git mv cart.py basket.py")
    run.files["basket.py"] = run.files.pop("cart.py")
    run.read("basket.py")
    run.edit("basket.py", "COUPONS[code]", "COUPONS[code] or 0")
    assert graded(run) == ["likely", "likely", "breaks"]
    (root / "basket.py").write_text(run.files["basket.py"])
    assert len(project.blame("basket.py:2").steps) == 2
    assert "-def coupon_rate" in project.undo_patch("last:3").patch
    assert project.runs()[0].files_changed == ("basket.py", "cart.py")


def test_an_earlier_read_stands_in_for_a_file_that_the_edit_does_not_record(project):
    run = session(cart=CART)
    run.read("cart.py")
    run.create("cart.py", CART.replace("sum(", "fsum("))
    run.edit("cart.py", "fsum(items)", "fsum(prices)")
    run.edit("cart.py", "not items", "items == []")
    for record in without_file_contents(run).records:
        record["message"] = json.loads(
            json.dumps(record["message"]).replace("File created", "Wrote")
        )
    assert grades(project, run, 2) == ["breaks", "order"]


def test_a_change_that_was_thrown_away_affects_nothing_more(project):
    run = after_the_target()
    for command in ("git restore cart.py", "pytest", "git commit -am other"):
        run.bash(command)
    assert grades(project, run) == ["likely", "order", "order"]


def test_acting_on_what_a_step_found_and_bookkeeping(project):
    run = session(cart=CART, api="x = 1\n")
    run.grep("is_empty")
    run.result(run.call("TodoWrite", {"todos": [{"content": "mend cart.py"}]}), "ok")
    run.read("api.py")
    run.read("cart.py")
    assert grades(project, run, 1) == ["order", "order", "likely"]


def test_a_later_run_is_listed_only_where_it_has_a_reason(project):
    first = after_the_target()
    first.bash("git commit -am rate && git push")
    import_session(project, first)
    later = session("later", day(2), cart=first.files["cart.py"])
    later.bash("pytest")
    later.read("cart.py")
    later.edit("cart.py", "COUPONS[code]", "0")
    later.bash("pytest -x")
    later.bash("frobnicate")
    import_session(project, later)
    steps = project.impact(f"{first.id}:3").steps[1:]
    assert [(project.show(s.id).node.label, s.grade) for s in steps] == [
        ("Read cart.py", "likely"),
        ("Edit cart.py +1 −1", "breaks"),
        ("pytest -x", "likely"),
    ]


def test_steps_from_add_are_graded_by_their_files_and_command(project):
    previous = target = project.add("change", files=["a.py"]).id
    later = [{"files": ["a.py"]}, {"files": ["b.py"]}, {"command": "pytest"}, {}]
    for fields in (*later, {"command": "git commit -am x"}):
        previous = project.add("step", after=previous, **fields).id
    found = [step.grade for step in project.impact(target).steps]
    assert found == ["likely", "order", "likely", "unknown", "escaped"]
    assert len(project.fix(target, "redo", impact_from="evidence").impact) == 4


def test_without_evidence_nothing_is_called_mere_order(project, root):
    run = after_the_target()
    run.edit("cart.py", "return not items", "return False")
    import_session(project, run)
    (root / ".nooa/evidence.db").unlink()
    assert [step.grade for step in project.impact("last:3").steps] == ["unknown"]


def test_breaks_is_what_playing_the_edits_both_ways_gives(project):
    names = iter(range(1000))

    @given(
        st.lists(
            st.tuples(st.integers(0, 40), st.integers(1, 2), st.booleans()), min_size=2, max_size=7
        )
    )
    def check(script):
        number = next(names)
        without = "".join(f"line {n} of the file\n" for n in range(6))
        run = session(str(number), **{f"f{number}": without})
        path, expected = f"f{number}.py", []
        run.read(path)
        for index, (start, count, keeps) in enumerate(script):
            lines = run.files[path].splitlines(keepends=True)
            old = "".join(lines[start % len(lines) :][:count])
            new = old * keeps + f"written by edit {index}\n"
            run.edit(path, old, new)
            if index:
                expected.append(old not in without)
                without = without.replace(old, new, 1)
        assert [grade == "breaks" for grade in grades(project, run, 2)] == expected

    check()


def test_the_labelled_edit_of_a_real_transcript(project, shared):
    project.import_transcripts(shared / "corpus/claude-code/edit-chain.jsonl")
    found = {step.id: step.grade for step in project.impact("last:12").steps}
    expected = {
        "breaks": [24],
        "likely": [13, 14, 21, 22, 23, 25, 26, 29],
        "escaped": [31],
        "order": [15, 16, 17, 18, 19, 20, 27],
    }
    for grade, numbers in expected.items():
        assert {found[project.show(f"last:{n}").node.id] for n in numbers} == {grade}


def test_a_refused_command_depends_on_nothing(project):
    run = after_the_target()
    command = "sed -i s/coupon_rate/rate/ cart.py && pytest"
    run.result(run.call("Bash", {"command": command}), "Tool execution blocked: no", failed=True)
    run.bash(command)
    refused, done = grades(project, run)
    assert refused == "order" != done


def test_a_step_that_changed_nothing_passes_nothing_on(project):
    run = after_the_target()
    run.bash("pytest -q", "FAILED api.py::test_checkout\n1 failed in 0.1s", code=1)
    run.edit("api.py", "return 0", "return 1")
    assert grades(project, run) == ["likely", "order"]


def test_later_runs_pass_dependence_on_only_once(project):
    import_session(project, first := after_the_target())
    run = session("two", day(2))
    run.create("a.py", "def first_link():\n    return coupon_rate(1)\n")
    run.create("b.py", "def second_link():\n    return first_link()\n")
    run.create("c.py", "def third_link():\n    return second_link()\n")
    import_session(project, run)
    listed = [project.show(step.id).node.files for step in project.impact(f"{first.id}:3").steps]
    assert listed == [("a.py",), ("b.py",)]
