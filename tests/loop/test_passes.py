import pytest

from replay_tui import InputError
from tests.loop.support import decide, fail, run_pass, set_policy
from tests.support import day, import_session, session


def test_failures_that_differ_only_in_numbers_paths_and_ids_share_a_key(project):
    for detail in (
        "12 in /a/b.py, 3fa85f64c1",
        "7 in C:\\x\\y.py, 9bc0012ddd",
        "301 in z.py, 0xff",
    ):
        fail(project, day(1), 1, error=f"bad line {detail}")
    fail(project, day(1), 2, error="another thing")
    (finding,) = run_pass(project, 1).findings
    assert finding.key == "Bash: bad line <n> in <path>, <id>"
    assert len(finding.evidence) == 3
    assert project.loop.queue() == [finding]


def test_a_finding_gathers_evidence_and_lapses_when_its_key_stops_firing(project):
    first = fail(project, day(1, 18))
    run_pass(project, 1)
    later = fail(project, day(2), 2)
    assert run_pass(project, 2).findings == ()
    (finding,) = project.loop.queue()
    assert (finding.evidence, finding.severity) == ((*first, *later), "medium")
    run_pass(project, 30)
    assert project.loop.queue() == [finding]
    run_pass(project, 31)
    assert project.loop.queue() == []


@pytest.mark.parametrize(
    ("settings", "fires"),
    [
        ("params = { min_rate = 0.5 }", True),
        ("params = { min_rate = 0.51 }", False),
        ("params = { window = '1h' }", False),
        ("severity_floor = 'medium'", False),
        ("enabled = false", False),
    ],
)
def test_the_policy_decides_what_fires(project, settings, fires):
    fail(project, day(1))
    for tool in ("Bash", "Bash", "Bash", "Read"):
        project.at(day(1)).add("fine", tool=tool, status="ok")
    set_policy(project, f"[config.tool_failure]\n{settings}")
    assert bool(run_pass(project, 1).findings) == fires


def test_a_rejected_key_stays_quiet_for_a_time_that_doubles_up_to_90_days(project):
    today = 1
    fail(project, day(today))
    (finding,) = run_pass(project, today).findings
    for quiet_days in (7, 14, 28, 56, 90, 90):
        project.at(day(today, 18)).loop.review(finding.id, "rejected")
        today += quiet_days
        fail(project, day(today - 1))
        assert run_pass(project, today - 1).findings == ()
        (finding,) = run_pass(project, today).findings


def test_an_approved_finding_holds_only_if_it_could_have_recurred_and_can_still_regress(project):
    fail(project, day(1))
    (finding,) = run_pass(project, 1).findings
    decide(project, 1, finding, "approved")
    assert run_pass(project, 16).held == ()
    project.at(day(16, 20)).add("fine", tool="Bash", status="ok")
    assert run_pass(project, 17).held == (finding,)
    assert run_pass(project, 18).held == ()
    again = fail(project, day(19))
    result = run_pass(project, 19)
    assert result.regressed == (finding,)
    assert result.findings[0].evidence == tuple(again)


def test_a_decision_can_be_taken_back(project):
    fail(project, day(1))
    (finding,) = run_pass(project, 1).findings
    decide(project, 1, finding, "rejected")
    assert project.loop.queue() == []
    decide(project, 1, finding, None)
    assert run_pass(project, 2).findings == ()
    assert project.loop.queue() == [finding]
    with pytest.raises(InputError, match="no decision"):
        decide(project, 2, finding, None)


def test_a_late_result_counts_from_its_own_time(project):
    run = session()
    pending = [run.call("Bash", {"command": f"make {n}"}) for n in range(3)]
    import_session(project, run)
    for call in pending:
        run.result(call, "boom", failed=True, seconds=8 * 3600)
    import_session(project, run)
    assert run_pass(project, 1).findings == ()
    assert len(run_pass(project, 2).findings) == 1


def test_every_skips_a_pass_that_is_not_due(cli, root):
    assert cli.json("loop", "run", "--every", "1d", "--now", "2026-02-01")["ran"]
    ledger = (root / ".nooa/ledger.jsonl").read_bytes()
    assert not cli.json("loop", "run", "--every", "1d", "--now", "2026-02-01T23:00Z")["ran"]
    assert "cannot go before" in cli.error("loop", "run", "--now", "2026-01-01")[2]
    assert (root / ".nooa/ledger.jsonl").read_bytes() == ledger
    assert cli.json("loop", "run", "--every", "1d", "--now", "2026-02-02")["ran"]


def test_review_on_the_command_line(cli, project):
    fail(project, day(1))
    (finding,) = cli.json("loop", "run", "--now", "2026-02-02")["findings"]
    assert set(finding) == {
        "id",
        "analyzer",
        "key",
        "severity",
        "summary",
        "suggestion",
        "evidence",
        "at",
        "examples",
        "cost",
    }
    assert cli.error("loop", "review", finding["id"])[:2] == (2, "replay.invalid_input")
    assert cli.error("loop", "review", "nothing", "--approve")[:2] == (2, "replay.not_found")
    short_id = cli("loop", "queue").out.split()[0]
    event = cli.json("loop", "review", short_id, "--approve", "--note", "yes")["event"]
    assert (event["event_type"], event["summary"]) == ("adjudication", "Approved: yes")
    assert cli.json("loop", "queue")["findings"] == []


def test_many_findings_are_decided_at_once_or_not_at_all(cli, project):
    for tool, times in (("a", 3), ("b", 3), ("c", 5), ("d", 10)):
        fail(project, day(1), times, tool)
    high, medium, *low = run_pass(project, 1).findings
    assert cli.error("loop", "review", high.id, "nothing", "--reject")[1] == "replay.not_found"
    assert "or else" in cli.error("loop", "review", high.id, "--all", "--reject")[2]
    assert "No such finding" in cli.error("loop", "review", "--analyzer", "x", "--reject")[2]
    assert len(project.loop.queue()) == 4
    assert len(cli.json("loop", "review", "--severity", "low", "--reject")["events"]) == 2
    assert project.loop.queue() == [high, medium]
    assert "2 findings" in cli("loop", "review", "--all", "--approve").out
    cli("loop", "review", *(finding.id for finding in (*low, *low)), "--undo")
    assert project.loop.queue() == low
