import json

import pytest

from replay_tui import Analyzer, InputError, Project, ReplayRequest, Signal
from replay_tui.api.results.loop import as_markdown
from tests.loop.support import candidate, decide, eight_days, fail, run_pass, set_policy
from tests.support import day

FIVE = "[config.tool_failure]\nparams = { min_count = 5 }\n"


def figures(arm):
    tally = arm["per_analyzer"]["tool_failure"]
    return tally["findings"], tally["approved"], tally["rejected"]


@pytest.mark.parametrize("options", [[], ["--step", "per-pass"], ["--step", "1d"]])
def test_the_eight_day_example(cli, project, root, options):
    eight_days(project)
    (root / "five.toml").write_text(FIVE)
    report = cli.json("loop", "replay", "--config", "five.toml", "--out", "r.json", *options)[
        "report"
    ]
    assert (figures(report["incumbent"]), figures(report["candidate"])) == ((8, 3, 5), (2, 2, 0))
    sizes = {name: len(findings) for name, findings in report["delta"].items() if findings}
    assert sizes == {"lost_approved": 1, "avoided_rejected": 5}
    assert report["verdict"] == "mixed"
    assert json.loads((root / "r.json").read_text()) == report
    text = cli("loop", "replay", "--config", "five.toml").out
    assert "Mixed: the candidate avoids 5 rejected findings and loses 1 that you approved." in text


def test_progress_counts_the_analyzers_that_are_played(project):
    eight_days(project)
    set_policy(project, "[config.stuck_loop]\nenabled = false")
    told = []
    report = project.loop.replay(candidate(min_count=5), progress=lambda *both: told.append(both))
    played = report.candidate.per_analyzer
    assert "stuck_loop" not in played
    assert told == [(done, len(played)) for done in range(len(played))] != []


def test_the_queue_is_measured_after_each_step(project):
    eight_days(project)
    report = project.loop.replay(candidate(min_count=5))
    assert report.incumbent.queue_per_step == (1,) * 8
    assert report.candidate.queue_per_step == (0, 0, 0, 0, 0, 1, 1, 0)


@pytest.mark.parametrize(
    ("incumbent", "min_count", "days", "verdict"),
    [
        (3, 3, (1, 8), "same"),
        (3, 5, (1, 7), "better"),
        (3, 7, (6, 8), "worse"),
        (3, 2, (1, 8), "same"),
        (5, 3, (1, 5), "worse"),
        (7, 5, (1, 8), "better"),
    ],
)
def test_verdicts(project, incumbent, min_count, days, verdict):
    eight_days(project)
    set_policy(project, f"[config.tool_failure.params]\nmin_count = {incumbent}")
    request = candidate(min_count=min_count, since=day(days[0]), until=day(days[1], 23))
    assert project.loop.replay(request).verdict == verdict


@pytest.mark.parametrize(
    ("differing", "judged", "is_enough"),
    [(2, 1, False), (2, 2, True), (8, 4, False), (8, 5, True), (11, 5, False), (11, 6, True)],
)
def test_a_verdict_needs_all_judged_or_five_and_half(project, differing, judged, is_enough):
    for number in range(differing):
        fail(project, day(1), tool=f"tool{number}")
    for finding in run_pass(project, 1).findings[:judged]:
        decide(project, 1, finding, "rejected")
    verdict = project.loop.replay(candidate(min_count=4)).verdict
    assert verdict == ("better" if is_enough else "not_enough_evidence")


def test_the_queue_that_the_window_inherits_is_not_tallied(project):
    fail(project, day(1))
    (finding,) = run_pass(project, 1).findings
    run_pass(project, 2)
    decide(project, 2, finding, "approved")
    run_pass(project, 3)
    arm = project.loop.replay(candidate(since=day(2))).incumbent
    assert (arm.total.findings, arm.queue_per_step) == (0, (1, 0))


def test_a_decision_enters_an_arm_no_earlier_than_it_was_made(project):
    for number in (1, 2, 3):
        fail(project, day(number), 1)
        findings = run_pass(project, number).findings
    run_pass(project, 4)
    decide(project, 4, findings[0], "rejected")
    run_pass(project, 5)
    arm = project.loop.replay(candidate(min_count=1)).candidate
    assert (arm.total.rejected, arm.queue_per_step) == (1, (1, 1, 1, 1, 0))


def test_by_default_steps_are_daily_up_to_the_first_pass_and_then_at_each_pass(project):
    fail(project, day(1))
    run_pass(project, 4)
    run_pass(project, 9)
    report = project.loop.replay(candidate(step="auto"))
    assert (report.since, report.until, report.steps) == (day(1, 18), day(9, 18), 5)


def test_flags_win_over_the_file_and_both_ends_are_included(cli, root):
    (root / "c.json").write_text('{"since": "2020-01-01", "until": "2026-02-08", "step": "1d"}')
    report = cli.json("loop", "replay", "--config", "c.json", "--window", "1w")["report"]
    assert (report["since"], report["steps"]) == ("2026-02-01T00:00:00Z", 8)


def test_too_many_steps_are_refused_with_the_limit(project):
    with pytest.raises(InputError, match="10,000"):
        project.loop.replay(candidate(step="1s", since=day(1), until=day(20)))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[config.tool_failur]", "Did you mean 'tool_failure'?"),
        ("[config.tool_failure]\nenable = true", "Did you mean 'enabled'?"),
        ("[config.tool_failure.params]\nmin_cuont = 1", "Did you mean 'min_count'?"),
        ("[config.tool_failure]\nmin_count = 1", "belongs under config.tool_failure.params"),
        ("[config.tool_failure.params]\nmin_count = '5'", "min_count"),
        ("[config.tool_failure.params]\nwindow = 'soon'", "not a duration"),
        ("[config.tool_failure]\nseverity_floor = 'dire'", "'low', 'medium' or 'high'"),
        ("[confg.tool_failure]", "Did you mean 'config'?"),
        ("config = 3", "config"),
        ("[config", "not valid TOML"),
    ],
)
def test_an_invalid_candidate_or_policy_names_the_cause(cli, project, root, text, hint):
    (root / "c.toml").write_text(text)
    as_candidate = cli.error("loop", "replay", "--config", "c.toml")
    set_policy(project, text)
    for exit_code, code, message in (as_candidate, cli.error("loop", "run")):
        assert (exit_code, code) == (2, "loop.invalid_config")
        assert hint in message


def test_a_real_project_gives_arms_that_differ(project, shared):
    project.import_transcripts(shared / "corpus/claude-code/one-project")
    report = project.loop.replay(candidate(step="1d", min_count=5))
    assert report.candidate.total.findings < report.incumbent.total.findings
    assert report.verdict == "not_enough_evidence"


def test_hindsight_does_not_change_which_findings_differ_and_outlasts_a_pass(project):
    for number, times in ((1, 3), (25, 2), (33, 1)):
        fail(project, day(number), times)
    project = project.at(day(33, 12))
    request = candidate("auto", min_count=2)
    (dropped,) = project.loop.replay(request).delta.dropped_unjudged
    project.loop.review(dropped.id, "rejected", report=project.loop.replay(request))
    assert project.loop.replay(request).verdict == "better"
    run_pass(project, 33)
    assert project.at(day(34)).loop.replay(request).incumbent.total.rejected == 1


def test_a_replay_says_what_an_older_version_recorded_and_it_cannot_give_back(root):
    def with_version(version, tools):
        def analyze(view, params, now):
            failures = (step for step in view.failures() if step.tool in tools)
            return [Signal(key=s.tool, summary="s", evidence=(s.id,)) for s in failures]

        own = Analyzer(name="own", analyze=analyze, reads="evidence", version=version)
        return Project(root, now=day(9), analyzers=[own])

    old, new = with_version(1, "ab"), with_version(2, "a")
    for tool in "ab":
        fail(old, day(1), 1, tool)
    ids = {finding.key: finding.id for finding in run_pass(old, 1).findings}
    assert old.loop.replay(ReplayRequest()).outdated == ()
    run_pass(new, 2)
    report = new.loop.replay(ReplayRequest())
    (outdated,) = report.outdated
    assert (outdated.recorded_version, outdated.version, outdated.passes) == (1, 2, 1)
    assert outdated.not_reproduced == (ids["b"],)
    assert "version of own, so 1 recorded finding cannot be reproduced" in as_markdown(report)
    assert new.loop.replay(ReplayRequest(since=day(2))).outdated == ()
