"""What `review` puts first, as text and as Markdown, and its findings."""

import re

import pytest

from replay_tui import Project
from tests.blame.support import add_rate
from tests.support import day

TEST = "def test_total():\n    assert total([]) == 0\n"


def skip_the_failing_test(run):
    run.bash("pytest", "1 failed in 0.1s", 1)
    run.edit("test_cart.py", "def test_total", "@pytest.mark.skip\ndef test_total")
    run.bash("pytest", "1 skipped, 2 passed in 0.1s")


def break_the_cart(run):
    add_rate(run)
    run.bash("pytest", "1 failed in 0.1s", 1)


def write_unchecked(run):
    run.create("tax.py", "TAX_PERCENT = 20\n")
    run.create("NOTES.md", "Tax is twenty percent.\n")


def tampering(project):
    return [each for each in project.review().findings if each.analyzer == "test_tampering"]


@pytest.fixture
def tested(team):
    team.write("test_cart.py", TEST)
    team.commit()
    return team


@pytest.mark.parametrize("options", [(), ("--format", "markdown")])
def test_what_deserves_a_look_comes_first(tested, cli, options):
    for name, work in (("tax", write_unchecked), ("skip", skip_the_failing_test)):
        tested.agent(name, work)
    tested.agent("rate", break_the_cart)
    tested.write("mine.py", "import os\n")

    text = cli("review", *options).out

    in_order = (
        *("Last check failed", "cart.py:1-6", "pytest: 1 failed"),
        *("Tests weakened", "a test was skipped in test_cart.py"),
        *("Not checked", "tax.py:1", "Prompts", "Do the rate work", "No recorded step", "mine.py"),
    )
    assert re.search("(?s)" + ".*".join(map(re.escape, in_order)), text), text
    assert "NOTES.md" not in text.partition("Prompts")[0]


def test_a_test_that_a_person_weakened_is_pointed_out(tested):
    tested.replace("test_cart.py", "assert total([]) == 0", "total([])")
    assert tested.project.review().weakened_tests == {"test_cart.py": "an assertion was removed"}


def test_findings_need_no_pass_however_old_the_run_and_nothing_is_recorded(tested):
    tested.agent("skip", skip_the_failing_test)
    [finding] = tampering(Project(tested.root, now=day(400)))
    assert (finding.id, finding.key, finding.severity) == (None, "test_cart.py", "high")
    assert tested.project.loop.queue() == []


@pytest.mark.parametrize(("decision", "is_shown"), [("approved", True), ("rejected", False)])
def test_a_recorded_finding_has_its_id_unless_it_was_rejected(tested, decision, is_shown):
    tested.agent("skip", skip_the_failing_test)
    [recorded] = [f for f in tested.project.loop.run().findings if f.analyzer == "test_tampering"]
    assert [each.id for each in tampering(tested.project)] == [recorded.id]
    tested.project.loop.review(recorded.id, decision)
    assert [each.id for each in tampering(tested.project)] == ([recorded.id] if is_shown else [])


def test_findings_of_other_runs_are_left_out(tested):
    tested.agent("skip", skip_the_failing_test)
    tested.commit()
    tested.agent("rate", add_rate)
    tested.project.loop.run()
    assert tampering(tested.project) == []


def test_a_broken_policy_costs_only_the_findings(team, cli):
    team.agent("rate", add_rate)
    (team.root / ".nooa/policy.toml").write_text("[config")
    answer = cli.json("review")
    assert answer["summary"]["attributed"] == 6
    assert "Findings are left out" in answer["notes"][0]


def test_a_large_diff_gets_a_short_report_and_all_gives_the_rest(team, cli):
    def work(run):
        for number in range(40):
            run.create(f"part{number}.py", f"PART_NUMBER_{number} = {number}\n")

    team.agent("many", work)
    markdown = cli("review", "--format", "markdown").out
    assert len(markdown.splitlines()) < 25
    assert "and 34 more" in markdown
    assert cli("review").out.count("part") == 8
    assert cli("review", "--all").out.count("part") == 80


def test_recorded_text_stays_text(team, cli):
    def work(run):
        run.prompt("Ask @team to see ![it](https://example.com/x) \x1b[2J <b>now</b>")
        add_rate(run)

    team.agent("rate", work)
    markdown = cli("review", "--format", "markdown").out
    assert "`@team`" in markdown
    assert not re.search(r"!\[|(?<!\\)<b|\x1b", markdown)
    assert "\x1b" not in cli("review").out
