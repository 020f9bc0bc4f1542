"""`digest`: what was done, what it cost, and what needs a look."""

import pytest

from replay_tui.sample.scripted import ScriptedRun
from tests.support import day, import_session, session

MODEL = "claude-haiku-4-5"
NOW = ("--now", "2026-02-10T18:00:00Z")


def work(project, name, start, *ending, branch="main"):
    """Import a run that edits a file, and then does what `ending` names."""
    run = ScriptedRun(name, start, {"cart.py": "total = 1\n"}, branch=branch, model=MODEL)
    run.prompt(f"Work on {name}")
    run.read("cart.py")
    run.edit("cart.py", "1", "2")
    for step in ending:
        if step == "pass":
            run.bash("pytest -q", "1 passed in 0.01s")
        elif step == "fail":
            run.bash("pytest -q", "1 failed in 0.01s", code=1)
        elif step.startswith("rm "):
            run.bash(step)
        else:
            run.create(step, "new\n")
    import_session(project, run)
    return run.id


def attention(cli, *arguments):
    return [(c["kind"], c["title"]) for c in cli.json("digest", *NOW, *arguments)["attention"]]


def test_the_week_is_added_up_by_branch(project, cli):
    work(project, "old", day(1), "pass")
    work(project, "tax", day(8), "pass", branch="tax")
    work(project, "cart", day(9), "pass")
    work(project, "coupons", day(10), "pass")
    digest = cli.json("digest", *NOW)
    assert [(each["branch"], each["runs"]) for each in digest["branches"]] == [
        ("main", 2),
        ("tax", 1),
    ]
    assert digest["total"] == cli.json("runs", "--since", "7d", *NOW)["total"]
    costs = [each["cost_usd"] for each in digest["branches"]]
    assert sum(costs) == pytest.approx(digest["total"]["cost_usd"])
    assert digest["attention"] == []


@pytest.mark.parametrize(
    ("ending", "kinds"),
    [
        (["pass"], []),
        (["fail"], ["failing_run"]),
        (["fail", "pass"], []),
        ([], ["untested_run"]),
        (["pass", "tax.py"], ["untested_run"]),
        (["fail", "tax.py"], ["untested_run"]),
        (["pass", "NOTES.md"], []),
        (["pass", "rm .env"], []),
        (["pass", "rm cart.py"], ["untested_run"]),
        (["fail", "NOTES.md"], ["failing_run"]),
    ],
)
def test_how_a_run_ends_decides_whether_it_needs_a_look(project, cli, ending, kinds):
    work(project, "cart", day(9), *ending)
    assert [kind for kind, _ in attention(cli)] == kinds


def test_a_concern_names_the_step_that_shows_it(project, cli):
    work(project, "cart", day(9), "fail")
    [concern] = cli.json("digest", *NOW)["attention"]
    shown = cli.json("show", concern["step"])["node"]
    assert (shown["id"], shown["meta"]["command"]) == (concern["evidence"][0], "pytest -q")


def test_a_later_pass_on_the_same_branch_settles_a_run(project, cli):
    work(project, "cart", day(8), "fail")
    work(project, "tax", day(8, 12), "fail", branch="tax")
    work(project, "mend", day(9), "pass")
    assert attention(cli) == [("failing_run", "Work on tax")]


def test_no_kind_crowds_out_another(project, cli):
    for hour in range(9):
        work(project, f"broken {hour}", day(9, hour), "fail", branch=f"b{hour}")
    run = work(project, "untested", day(8), branch="other")
    project.fix(f"{run}:1", "Read the wrong file")
    digest = cli.json("digest", *NOW)
    kinds = [concern["kind"] for concern in digest["attention"]]
    assert kinds == ["failing_run"] * 5 + ["open_fix", "untested_run"]
    assert (digest["attention"][0]["title"], digest["more_attention"]) == ("Work on broken 8", 4)


def test_an_old_fix_needs_a_look_until_its_list_is_closed(project, cli):
    run = work(project, "old", day(1), "pass")
    fix = project.at(day(1, 12)).fix(f"{run}:2", "Wrong total").node
    assert attention(cli) == [("open_fix", "Wrong total")]
    assert attention(cli, "--until", "2026-02-09") == []
    project.triage.record(fix.id, "keep", [f"{run}:3"])
    assert attention(cli) == []


def test_findings_come_from_the_last_pass_and_go_once_decided(project, cli):
    run = session("push", day(9))
    run.prompt("Publish it")
    run.bash("git push --force origin main")
    import_session(project, run)
    assert "loop run" in cli.json("digest", *NOW)["notes"][0]
    cli.json("loop", "run", *NOW)
    digest = cli.json("digest", *NOW)
    assert ([c["kind"] for c in digest["attention"]], digest["notes"]) == (["finding"], [])
    assert attention(cli, "--since", "2026-02-10") == []
    project.loop.review(digest["attention"][0]["id"], "rejected")
    assert attention(cli) == []


def test_an_empty_week_says_when_the_last_run_was(project, cli):
    work(project, "old", day(1), "pass")
    assert "--since 2026-01-26" in cli("digest", *NOW).out


def test_an_unreadable_ledger_leaves_the_runs_and_says_so(project, root, cli):
    run = work(project, "cart", day(9), "fail")
    project.fix(f"{run}:2", "Wrong total")
    [ledger] = (root / ".nooa").glob("ledger*")
    ledger.unlink()
    ledger.mkdir()
    digest = cli.json("digest", *NOW)
    assert [concern["kind"] for concern in digest["attention"]] == ["failing_run"]
    assert digest["notes"][0].startswith("Findings and fixes are left out.")


def test_recorded_text_stays_text_in_markdown(project, cli):
    work(project, "[this](x) | @all <b>", day(9), "fail", branch="a|b")
    out = cli("digest", "--format", "markdown", *NOW).out
    assert "| a\\|b | 1 |" in out
    assert "Work on \\[this\\](x) \\| `@all` \\<b\\>" in out


def test_a_time_that_is_none_is_refused(cli):
    assert "'soon' is not a time" in cli.error("digest", "--since", "soon")[2]
