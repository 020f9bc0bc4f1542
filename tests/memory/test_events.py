import gzip
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replay_tui import Project
from tests.memory.support import commit, event
from tests.support import day, git


def summaries(audit):
    return [each.summary for each in audit.events]


def test_a_correction_hides_the_old_event_once_it_is_both_valid_and_known(project, root, cli):
    (root / "log.bin").write_bytes(b"\xff\x00raw")
    first = cli.json(
        "memory",
        "record",
        "--audit",
        "A",
        "--type",
        "observation",
        "--summary",
        "old",
        "--evidence",
        "log.bin",
        "--now",
        "2026-02-01",
    )["events"][0]
    correction = event(summary="new", valid_time=day(3), supersedes=first["event_id"])
    project.at(day(9)).memory.record([correction])
    show = project.memory.show
    assert summaries(show("A")) == ["new"]
    assert summaries(show("A", known_at=day(8))) == summaries(show("A", valid_at=day(2))) == ["old"]
    assert [e.get("gone") for e in cli.json("memory", "show", "A", "--all")["events"]] == [
        "superseded",
        None,
    ]
    assert project.memory.evidence(first["evidence_refs"][0]) == b"\xff\x00raw"


def test_the_store_sets_the_time_and_the_source(project, root):
    head = commit(root, a="1")
    project.memory.record([event()])
    (root / "a").write_text("2")
    (late,) = project.at(day(1)).memory.record([event(transaction_time="2001-01-01")])
    assert (late.transaction_time, late.valid_time) == (project.now(), day(1))
    assert (late.source_identity["commit"], late.source_identity["dirty"]) == (head, True)


@pytest.mark.parametrize(
    "bad",
    [
        event(authority="binding"),
        event(kind="guess"),
        event(audit=""),
        event(event_id="e1", summary="other"),
        event(valid_time="soon"),
        event(subject={"kind": "policy", "id": "x"}),
        event(visiblity="private"),
        "text",
    ],
)
def test_one_bad_event_records_none(project, root, cli, bad):
    project.memory.record([event(event_id="e1")])
    (root / "in.json").write_text(json.dumps([event("B"), bad]))
    assert cli.error("memory", "record", "--file", "in.json")[:2] == (2, "memory.invalid_event")
    assert [audit.id for audit in project.memory.audits()] == ["A"]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda t: t.encode("utf-16"),
        lambda t: b"\xef\xbb\xbf" + t.replace("\n", "\r\n\r\n").encode(),
        lambda t: gzip.compress(t.encode()),
    ],
)
def test_a_file_is_read_however_it_was_saved_and_only_once(root, cli, saved):
    lines = "".join(json.dumps(event(event_id=name, summary="é"), indent=1) + "\n" for name in "xy")
    (root / "in").write_bytes(saved(lines))
    for _ in range(2):
        cli.json("memory", "record", "--file", "in")
    assert [e["summary"] for e in cli.json("memory", "show", "A")["events"]] == ["é", "é"]


def test_an_answer_as_of_the_past_never_changes(tmp_path):
    folders = itertools.count()
    step = st.tuples(
        st.sampled_from("AB"),
        st.integers(1, 9),
        st.integers(0, 5),
        st.sampled_from(["observation", "retraction", "resolution"]),
    )

    @given(st.lists(step, min_size=2, max_size=6), st.integers(1, 9))
    def check(steps, valid):
        root = tmp_path / str(next(folders))
        root.mkdir()
        project, answers = Project(root, now=day(28)), {}
        for number, (audit, valid_day, older, kind) in enumerate(steps, start=1):
            supersedes = f"e{older}" if older < number else None
            fields = event(
                audit, kind, event_id=f"e{number}", valid_time=day(valid_day), supersedes=supersedes
            )
            project.at(day(number)).memory.record([fields])
            for known in range(1, number + 1):
                answer = project.memory.show("A", valid_at=day(valid), known_at=day(known)).to_json(
                    with_gone=True
                )
                assert answers.setdefault(known, answer) == answer

    check()


def test_two_branches_merge_their_ledgers_as_the_manual_says(project, root):
    project.memory.record([event("base")])
    ignore = root / ".nooa/.gitignore"
    ignore.write_text(ignore.read_text().replace("/ledger.jsonl\n", ""))
    base = commit(root, **{".gitattributes": ".nooa/ledger.jsonl merge=union\n"})
    for name in ("left", "right"):
        git("checkout", "-qb", name, base)
        project.memory.record([event(name)])
        commit(root)
    git("merge", "-q", "--no-edit", "left")
    assert {audit.id for audit in project.memory.audits()} == {"base", "left", "right"}
    assert project.check() == []


def test_the_status_follows_the_story_however_the_events_arrived(project):
    kinds = ("observation", "reproduction", "adjudication", "resolution")
    project.memory.record([event(audit, kind) for audit in "ABCDEF" for kind in kinds])
    project.at(day(40)).memory.record([event("A", "reproduction", valid_time=day(1))])
    assert {audit.status for audit in project.at(day(40)).memory.audits()} == {"resolved"}
