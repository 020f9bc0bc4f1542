"""What must hold of a replay, over random histories."""

import itertools
import json
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_tui import Analyzer, Params, Project, ReplayRequest, Signal
from tests.loop.support import candidate, fail, set_policy
from tests.support import NOW, day, every_byte, process

GOLDEN = Path(__file__).with_name("golden_report.json")
# What happens on one day: failures, some imported late; then perhaps a pass, and reviews.
DAYS = st.tuples(
    st.integers(1, 9),
    st.lists(
        st.tuples(
            st.sampled_from(["Bash", "Edit", "push"]), st.integers(1, 4), st.sampled_from([0, 0, 5])
        ),
        max_size=3,
    ),
    st.sampled_from([True, True, False]),
    st.lists(st.sampled_from(["approved", "rejected", "skip", "undo"]), max_size=3),
)
HISTORIES = st.lists(DAYS, min_size=3, max_size=7)
RULE = "[config.pushes]\nmatch = { command = 'git push' }\nguard = 'ask'\n"
SOME = settings(max_examples=25)


@pytest.fixture
def live(tmp_path):
    """Plays a history into a new project. Gives that, its last day and each pass's findings."""
    folders = (tmp_path / f"p{number}" for number in itertools.count())

    def play(history, **options):
        folder = next(folders)
        folder.mkdir()
        project, number, recorded, sizes = Project(folder, now="2026-06-01", **options), 10, [], []
        set_policy(project, RULE)
        for gap, failures, has_pass, reviews in history:
            number += gap
            for tool, times, days_late in failures:
                if tool == "push":
                    project.at(day(number - days_late)).add("push", command="git push -f")
                else:
                    fail(project, day(number - days_late), times, tool)
            loop = project.at(day(number, 18)).loop
            if has_pass:
                recorded += loop.run().findings
                sizes.append(len(loop.queue()))
            for finding, review in zip(loop.queue(), reviews, strict=False):
                if review != "skip":
                    loop.review(finding.id, "rejected" if review == "undo" else review)
                if review == "undo":
                    loop.review(finding.id, None)
        return project, number, recorded, sizes

    return play


def raised(report):
    arms = report.incumbent, report.candidate
    return [([finding.bare() for finding in arm.findings], arm.queue_per_step) for arm in arms]


@pytest.mark.slow
@SOME
@given(HISTORIES, st.integers(1, 5), st.sampled_from(["per-pass", "1d", "auto"]))
def test_steps_after_until_change_nothing(live, history, min_count, step):
    project, last, *_ = live(history)
    request = candidate(step, day(5), day(last, 20), min_count=min_count)
    before = project.loop.replay(request)
    for tool in ("Bash", "Edit"):
        fail(project, day(last, 21), 5, tool)
    assert raised(project.loop.replay(request)) == raised(before)


@pytest.mark.slow
@SOME
@given(HISTORIES, st.integers(1, 5))
def test_a_late_import_of_old_steps_changes_no_per_pass_replay(live, history, min_count):
    project, *_ = live(history)
    before = project.loop.replay(candidate(min_count=min_count))
    fail(project, day(10), 5)
    assert raised(project.loop.replay(candidate(min_count=min_count))) == raised(before)


@SOME
@given(HISTORIES)
def test_the_incumbent_gives_back_exactly_what_was_recorded(live, history):
    project, _, recorded, sizes = live(history)
    arm = project.loop.replay(candidate(min_count=1)).incumbent
    assert sorted(f.id for f in arm.findings) == sorted(f.id for f in recorded)
    assert all(finding.recorded == finding.id for finding in arm.findings)
    assert list(arm.queue_per_step) == sizes


@pytest.mark.slow
@SOME
@given(HISTORIES, st.sampled_from(["per-pass", "1d", "auto"]))
def test_an_equal_candidate_is_the_same_and_nothing_is_written(live, history, step):
    project, *_ = live(history)
    set_policy(project, f"{RULE}[config.tool_failure.params]\nmin_count = 2\n")
    before = every_byte(project.root)
    report = project.loop.replay(candidate(step, min_count=2))
    assert (report.verdict, report.candidate) == ("same", report.incumbent)
    assert every_byte(project.root) == before


@pytest.mark.parametrize(
    "write",
    [
        lambda view: setattr(view, "now", None),
        lambda view: view.add("step"),
        lambda view: setattr(view.steps()[0], "label", "other"),
        lambda view: view.steps()[0].meta.update(status="ok"),
        lambda view: setattr(view.detail(view.steps()[0]), "command", "ls"),
    ],
)
def test_a_write_through_the_view_raises(root, write):
    def analyze(view, params, now):
        write(view)
        return []

    project = Project(
        root, now=NOW, analyzers=[Analyzer(name="w", analyze=analyze, reads="evidence")]
    )
    project.add("step")
    (skipped,) = project.loop.replay(ReplayRequest()).not_replayed
    assert skipped.reason.startswith(("raised an error (AttributeError", "raised an error (Frozen"))


def test_a_list_taken_from_the_view_is_a_copy(root):
    def analyze(view, params, now):
        view.steps()[0].meta["files"].append("planted")
        return []

    project = Project(
        root, now=NOW, analyzers=[Analyzer(name="w", analyze=analyze, reads="evidence")]
    )
    project.add("step", files=["a.py"])
    assert project.loop.replay(ReplayRequest()).not_replayed == ()
    assert project.nodes()[0].files == ("a.py",)


@pytest.mark.slow
@SOME
@given(HISTORIES, st.integers(0, 30), st.booleans())
def test_an_analyzer_that_raises_never_makes_its_arm_look_better(
    live, history, calls, in_candidate
):
    class Fragile(Params):
        raises: bool = False

    def analyze(view, params, now):
        if params.raises and now >= day(10 + calls // 6):
            raise ValueError("boom")
        yield from (Signal(key=s.tool, summary="s", evidence=(s.id,)) for s in view.failures())

    own = Analyzer(name="own", analyze=analyze, reads="evidence", params=Fragile)
    project, last, *_ = live(history, analyzers=[own])
    set_policy(project, f"[config.own.params]\nraises = {json.dumps(not in_candidate)}\n")
    config = {"own": {"params": {"raises": in_candidate}}}
    report = project.loop.replay(ReplayRequest(config=config, step="1d", until=day(last + 5)))
    assert (report.verdict, report.not_replayed[0].what) == ("not_enough_evidence", "own")
    assert report.incumbent.total == report.candidate.total


def test_any_hash_seed_and_time_zone_prints_the_golden_report(sample):
    """After a deliberate change, `UPDATE_GOLDEN=1 make test` writes the file anew."""
    for seed, zone in (("1", "Pacific/Kiritimati"), ("2", "America/Anchorage")):
        env = {"PYTHONHASHSEED": seed, "TZ": zone}
        process(
            "loop", "replay", "--config", "candidate.toml", "--out", "r.json", env=env, check=True
        )
        if os.environ.get("UPDATE_GOLDEN"):
            GOLDEN.write_bytes(Path("r.json").read_bytes())
        assert Path("r.json").read_text() == GOLDEN.read_text()
