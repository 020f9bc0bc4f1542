import pytest

from tests.impact.support import after_the_target
from tests.support import day, import_session, session


@pytest.fixture
def fix(project):
    run = after_the_target()
    run.bash("ls")
    run.bash("git commit -am rate")
    run.bash("pytest")
    run.edit("cart.py", "COUPONS[code]", "COUPONS.get(code)")
    run.edit("cart.py", ".get(code)", ".get(code, 0)")
    import_session(project, run)
    return project.fix("last:3", "round <b>first</b>", summary="Ask @ada").node.id


def standing(cli, fix):
    answer = cli.json("triage", fix)
    return [item["verdict"] for item in answer["items"]], answer["open"]


def test_a_list_is_worst_first_and_ends_at_zero(fix, cli):
    grades = [item["grade"] for item in cli.json("triage", fix)["items"]]
    assert grades == ["breaks", "breaks", "escaped", "likely", "order"]
    cli.json("triage", fix, "--grade", "breaks", "--redo")
    cli.json("triage", fix, "last:5", "last:6", "--keep")
    cli.json("triage", fix, "last:4", "--dismiss")
    assert standing(cli, fix) == (["redo", "redo", "keep", "keep", "dismiss"], 2)
    cli.json("triage", fix, "last:7", "--done")
    cli.json("fix", "last:8", "a fix of its own")
    assert standing(cli, fix)[1] == cli.json("triage")["fixes"][0]["open"] == 0


def test_undo_gives_back_the_verdict_before(fix, cli):
    cli.json("triage", fix, "last:7", "--keep")
    cli.json("triage", fix, "last:7", "last:8", "--redo")
    cli.json("triage", fix, "--undo")
    assert standing(cli, fix)[0][:2] == ["keep", None]
    cli.json("triage", fix, "last:7", "--undo")
    assert standing(cli, fix) == ([None] * 5, 5)
    assert cli.error("triage", fix, "--undo")[0] == 2


def test_verdicts_do_not_depend_on_the_order_of_the_ledgers_lines(fix, cli, root):
    for flag in ("--keep", "--redo", "--done", "--undo"):
        cli.json("triage", fix, "last:7", flag, "--now", "2026-03-01")
    ledger = root / ".nooa/ledger.jsonl"
    ledger.write_text("".join(reversed(ledger.read_text().splitlines(keepends=True))))
    assert standing(cli, fix)[0][0] == "redo"


def test_a_later_run_joins_the_list_unless_the_fix_named_its_steps(project, fix):
    named = project.fix("last:3", "by hand", impact=["last:4"]).node.id
    later = session("later", day(2), api="x = 1\n")
    later.read("api.py")
    later.edit("api.py", "1", "coupon_rate('HALF')")
    import_session(project, later)
    assert [len(project.triage.show(each).items) for each in (fix, named)] == [6, 1]


@pytest.mark.parametrize(
    "arguments", [["last:1", "--keep"], ["last:7"], ["--keep"], ["last:7", "--keep", "--redo"]]
)
def test_a_verdict_that_cannot_be_meant_records_nothing(fix, cli, root, arguments):
    assert cli.error("triage", fix, *arguments)[:2] == (2, "replay.invalid_input")
    assert standing(cli, fix)[1] == 5


def test_the_brief_says_what_to_redo_in_order_and_keeps_text_as_text(fix, cli):
    cli.json("triage", fix, "last:6", "--redo", "--note", "with [a](b) coupon")
    brief = cli("triage", fix, "--format", "markdown").out
    redo = [line for line in brief.splitlines() if line[:1].isdigit()]
    assert [line.split("`")[1][-1] for line in redo] == ["6", "7", "8"]
    for text in (r"round \<b\>first", "Ask `@ada`", r"with \[a\](b)", "will not undo these"):
        assert text in brief
