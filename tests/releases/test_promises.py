"""What a release stored still opens, and what it offered to programs is still there."""

import json
from pathlib import Path

import pytest

from replay_tui import Project, ReplayRequest, Report, __version__
from tests.releases.surface import contents_of, copy_of, releases, surface_on
from tests.support import NOW


@pytest.fixture(params=releases(), ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def old(release, root):
    return copy_of(release, root)


def within(now, then):
    """`now`, without the fields that `then` did not have."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: within(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


def test_this_version_has_been_recorded():
    assert __version__ in [release.name for release in releases()]


def test_the_store_opens_whole(old, release):
    then = json.loads((release / "contents.json").read_text())
    assert within(contents_of(old), then) == then
    assert old.check(include_private=True) == []
    assert old.memory.with_private().evidence(then["audits"]["OURS"][0]["evidence_refs"][0])
    assert "input" in {match.where for match in old.search("round(")}


def test_its_transcripts_add_nothing_and_bring_no_forgotten_run_back(old):
    report = old.import_transcripts("transcripts")
    assert (report.files, report.steps) == (len(list(Path("transcripts").iterdir())), 0)


def test_the_store_can_be_written_to(old):
    old.add("Announce", after="Publish")
    old.loop.review(old.loop.queue()[0].id, "approved")
    old.loop.rollback(by="a maintainer")
    assert old.loop.policy().config["tool_failure"]["params"]["min_count"] == 3
    assert (old.loop.run().not_run, old.check()) == ((), [])


def test_the_passes_of_the_first_release_are_known_to_have_run_older_analyzers(root):
    old = copy_of(releases()[0], root)
    outdated = {each.analyzer: each for each in old.loop.replay(ReplayRequest()).outdated}
    assert outdated["tool_failure"].recorded_version == 1
    assert "correction" not in outdated


def test_a_guard_that_a_release_stored_still_stops_a_call(root):
    edit = {"file_path": "cart.py", "old_string": "x", "new_string": "x  # type: ignore"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}
    answer = copy_of(Path(__file__).with_name("0.2.0"), root).hook("claude-code", event)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_its_report_packet_and_block_are_read(old, tmp_path):
    report = Report.load("report.json")
    assert (report.verdict, report.sealed()) == ("mixed", report)
    new = Project(tmp_path, now=NOW)
    new.blocks.replay("block.jsonl")
    assert (new.nodes(), new.check()) == (old.nodes(), [])
    first, _ = new.memory.import_packet("packet.json")
    assert new.memory.evidence(first.evidence_refs[0]) == b"a log"


def test_every_command_flag_field_and_argument_is_still_there(old, release):
    then = set((release / "surface.txt").read_text(encoding="utf-8").splitlines())
    now = surface_on(old)
    # A field that was null may have come to hold something.
    assert sorted(then - now - {line.rpartition(" (")[0] for line in now}) == []
