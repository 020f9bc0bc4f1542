"""An import corrects what release 0.1.0 misread.

`read_by_0_1_0/store` is what that release made of the transcripts beside it, with a fix and a
verdict. It missed a sub-agent and two failing tests, took a `!` command for a prompt, counted
copied history twice, and made a run of a note.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.importers.formats.support import fresh_project
from tests.support import session, stored, write_lines

OLD = Path(__file__).with_name("read_by_0_1_0")


@pytest.fixture
def transcripts(tmp_path):
    return Path(shutil.copytree(OLD / "transcripts", tmp_path / "transcripts"))


@pytest.fixture
def old(project, root, transcripts):
    shutil.copytree(OLD / "store", root / ".nooa")
    files = {str(path): {"state": "", "imported": {}} for path in sorted(transcripts.iterdir())}
    (root / ".nooa/cache").mkdir()
    (root / ".nooa/cache/transcripts.memo").write_text("seal\n" + json.dumps(files))
    return project


def steps(project):
    imported = (node for node in project.nodes() if node.run and node.kind)
    return {n.id: (n.kind, n.label, n.status, n.meta.get("check")) for n in imported}


def runs(project):
    return {run.id: run.to_json() for run in project.runs()}


def test_the_next_import_gives_the_answers_of_a_fresh_one(old, root, transcripts):
    fresh = fresh_project(root)
    fresh.import_transcripts(transcripts)
    assert steps(old) != steps(fresh)
    report = old.import_transcripts()
    assert (report.sub_agents, report.corrected > 0) == (1, True)
    assert (steps(old), runs(old), old.check()) == (steps(fresh), runs(fresh), [])


def test_every_node_fix_and_verdict_stays(old, root):
    before, ledger = stored(root), (root / ".nooa/ledger.jsonl").read_bytes()
    old.import_transcripts()
    after = stored(root)
    assert after["nodes"][: len(before["nodes"])] == before["nodes"]
    assert after["edges"][: len(before["edges"])] == before["edges"]
    assert (root / ".nooa/ledger.jsonl").read_bytes() == ledger
    assert all(old.show(node["id"]).node.id == node["id"] for node in before["nodes"])
    (fix,) = old.triage.all()
    kept = [old.show(item.step.id).node.label for item in fix.items if item.verdict == "keep"]
    assert (len(fix.items), kept) == (3, ["pytest -q | tail -1: 1 failed"])


def test_it_happens_once(old, root):
    old.import_transcripts()
    before = stored(root)
    shutil.rmtree(root / ".nooa/cache")
    assert (old.import_transcripts().corrected, stored(root)) == (0, before)


def test_without_the_transcripts_the_kept_records_are_read(old, root, transcripts):
    said = {node.id: old.detail(node.id).said for node in old.nodes()}
    shutil.rmtree(transcripts)
    assert old.import_transcripts().sentence().startswith("Nothing new. Corrected ")
    failed = sorted(old.show(match.id).node.label for match in old.search("check:failed"))
    assert failed == ["go test ./... | tail -3: 1 failed", "pytest -q | tail -1: 1 failed"]
    assert old.runs()[0].title == "Round the total"
    assert {node.id: old.detail(node.id).said for node in old.nodes()}.items() <= said.items()


def test_a_transcript_that_turns_up_later_still_adds_what_was_missed(old, root, transcripts):
    aside = transcripts.rename(transcripts.with_name("aside"))
    old.import_transcripts()
    assert old.import_transcripts(aside / "1-session.jsonl").sub_agents == 1


def test_a_file_that_now_holds_another_run_is_left_alone(old, transcripts):
    other = session("private")
    other.prompt("Not for this project")
    write_lines(transcripts / "4-codex.jsonl", other.records)
    old.import_transcripts()
    assert other.id not in runs(old)
