import re
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from typing import get_args

import pytest

from replay_tui import ReplayError
from replay_tui.core.base.validation import Model
from replay_tui.core.model.events import Event
from replay_tui.history.forgetting.vocabulary import LEDGER_WORDS
from replay_tui.loop.replay.report import ReplayVerdict
from replay_tui.memory.preconditions import Against
from replay_tui.memory.replaying import CheckVerdict
from replay_tui.rescue.outcome import RescueOutcome
from tests.faults.support import capped
from tests.loop.support import candidate
from tests.memory.support import check, commit, event
from tests.support import (
    day,
    every_byte,
    import_session,
    process,
    session,
    unpacked_store,
    write_lines,
)

SECRET = "Zebrafinch-Quartz"
HOLD_OPEN = """
import sqlite3
database = sqlite3.connect(".nooa/evidence.db")
print(database.execute("SELECT count(*) FROM bodies").fetchall(), flush=True)
input()
"""


def leaky_run():
    run = session("leaky", day(2), config=f"door = {SECRET}\n")
    run.prompt(f"Use {SECRET} to log in")
    run.read("config.py")
    run.edit("config.py", "door", "gate")
    with run.agent("try it", f"Try {SECRET}", "It fails."):
        run.bash(f"login {SECRET}", "error: boom", 1)
    for _ in range(3):
        run.bash("login", f"error: {SECRET} was refused", 1)
    return run


@pytest.fixture
def leaked(project):
    """The secret is in the graph, in evidence, in a fix, in a finding and in two reviews."""
    for name, number in (("before", 1), ("leaky", 2), ("after", 3)):
        run = leaky_run() if name == "leaky" else session(name, day(number))
        run.bash("make", "error: boom", 1)
        run.bash("ls", f"marigold {name}")
        import_session(project, run)
        evening = project.at(day(number, 18))
        for finding in evening.loop.run().findings:
            evening.loop.review(finding.id, "approved", note=f"Rotate {SECRET}, please")
    project.fix(f"{leaky_run().id}:1", f"never print {SECRET}")
    return project


def holders(root):
    pieces = (SECRET.lower().encode(), b"zebrafinch", b"quartz")
    files = unpacked_store(root)
    return {name for name, data in files.items() if any(piece in data.lower() for piece in pieces)}


def test_without_yes_it_only_says_what_would_go(leaked, root, cli):
    before = every_byte(root)
    answer = cli.json("forget", leaky_run().id[:8])
    assert (answer["done"], answer["steps"], answer["fixes"], len(answer["runs"])) == (
        False,
        12,
        1,
        2,
    )
    assert every_byte(root) == before


def test_no_byte_of_the_secret_is_left_and_the_rest_is_whole(leaked, root, cli):
    assert holders(root) == {"replay.json", "evidence.db", "ledger.jsonl"}
    others = [
        node for node in leaked.nodes() if node.run in {session(n).id for n in ("before", "after")}
    ]
    cli.json("forget", leaky_run().id, "--yes")
    assert holders(root) == set()
    assert leaked.nodes() == others
    assert len(leaked.search("marigold")) == 2
    assert leaked.check() == []
    ledger = (root / ".nooa/ledger.jsonl").read_text()
    assert "A run was forgotten." in ledger
    assert "Rotate [forgotten], please" in ledger


def test_nor_is_any_left_in_the_log_that_another_process_keeps_open(project, root):
    other = session("other")
    other.bash("ls", "marigold")
    import_session(project, other)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_OPEN], **pipes) as holder:
        holder.stdout.readline()
        import_session(project, leaky_run())
        assert "evidence.db-wal" in holders(root)
        project.forget(leaky_run().id, confirm=True)
        assert holders(root) == set()
        holder.communicate(b"\n")
    assert (len(project.search("marigold")), project.check()) == (1, [])


def test_a_run_that_shares_its_packs_with_the_forgotten_one_stays_whole(project, root):
    other = session("other")
    other.bash("ls", "marigold")
    runs = (leaky_run(), other)
    project.import_transcripts(*(write_lines(root / f"{r.id}.jsonl", r.records) for r in runs))
    project.forget(leaky_run().id, confirm=True)
    assert (holders(root), len(project.search("marigold")), project.check()) == (set(), 1, [])


def test_a_later_import_does_not_bring_it_back(leaked, root):
    leaked.forget(leaky_run().id, confirm=True)
    grown = leaky_run()
    with grown.agent("once more", "Again", "No."):
        grown.bash(f"echo {SECRET}")
    assert import_session(leaked, grown).steps == 0
    assert holders(root) == set()


def test_nor_does_a_resumed_session_that_copies_it(leaked, root):
    leaked.forget(leaky_run().id, confirm=True)
    resumed = leaky_run()
    resumed.prompt("Carry on")
    resumed.records = [record for record in resumed.records if not record.get("isSidechain")]
    resumed.records = [record | {"sessionId": "resumed"} for record in resumed.records]
    assert import_session(leaked, resumed).steps == 1
    assert holders(root) == set()


def test_a_pass_still_sees_only_what_it_saw(project):
    import_session(project, leaky_run())
    project.at(day(5)).loop.run()
    for _ in range(3):
        project.at(day(3)).add("imported late", tool="Bash", error="late")
    project.forget(leaky_run().id, confirm=True)
    assert project.loop.replay(candidate()).incumbent.findings == ()


def test_a_damaged_record_of_it_stops_an_import_from_bringing_the_run_back(project, root, cli):
    run = session()
    run.bash("cat notes", "not to be kept")
    import_session(project, run)
    project.forget("last", confirm=True)
    ledger = root / ".nooa/ledger.jsonl"
    ledger.write_text(ledger.read_text()[:-30])
    code, _, message = cli.error("import", root.parent / f"{run.id}.jsonl")
    assert (code, "Line 1 of" in message, project.nodes()) == (1, True, [])


def steps_of(project, name):
    return [node for node in project.nodes() if node.run == session(name).id]


def in_every_field(text):
    """An event's fields, with the text wherever the model takes one, and in fields of its own."""
    fields = {"ticket": text, "links": [{"to": [text]}], text: 1}
    for name in Event.model_fields.keys() - {"event_id", "audit_id"}:
        for value in ({"kind": "note", "id": text}, {text: text}, [text], text):
            bare = event(event_id="", valid_time=day(1), transaction_time=day(1))
            try:
                Event.model_validate(bare | {name: value})
            except ValueError:
                continue
            fields[name] = value
    return fields | {"check": check(text), "scope": ["shop", text]}


@pytest.mark.parametrize("visibility", ["project", "private"])
@pytest.mark.parametrize("text", [SECRET, f"me@{SECRET}/x", f"DOOR={SECRET}_old"])
def test_no_field_of_an_event_that_also_traces_another_run_keeps_the_secret(
    leaked, root, visibility, text
):
    both = [steps_of(leaked, name)[0].id for name in ("leaky", "after")]
    fields = in_every_field(text) | {"trace_refs": [*both, text], "visibility": visibility}
    (recorded,) = leaked.memory.record([event(**fields)])
    assert recorded.environment
    leaked.forget(leaky_run().id, confirm=True)
    assert holders(root) == set()
    (kept,) = leaked.memory.with_private().show("A").events
    assert (kept.event_id, kept.trace_refs[:2]) == (recorded.event_id, tuple(both))


def test_private_events_and_evidence_that_are_only_about_the_run_go(leaked, root):
    traces = {name: [steps_of(leaked, name)[0].id] for name in ("leaky", "after")}
    for name, body in (("leaky", SECRET), ("after", "a log")):
        fields = event(name, visibility="private", trace_refs=traces[name], summary=body)
        (last,) = leaked.memory.record([fields], evidence=[body.encode()])
    assert {"private/ledger.jsonl", "private/evidence.db"} <= holders(root)
    leaked.forget(leaky_run().id, confirm=True)
    memory = leaked.memory.with_private()
    assert holders(root) == set()
    assert {"leaky", "after"} & {audit.id for audit in memory.audits()} == {"after"}
    assert memory.evidence(last.evidence_refs[0]) == b"a log"
    assert leaked.check(include_private=True) == []


def test_an_event_that_names_one_of_the_runs_outputs_does_not_keep_it(leaked, root):
    outputs = [step.text("output") for step in steps_of(leaked, "leaky") if step.text("output")]
    leaked.memory.record([event(evidence_refs=outputs)])
    leaked.forget(leaky_run().id, confirm=True)
    assert holders(root) == set()


def test_what_steers_the_product_stays_even_if_only_that_run_printed_it(project, root, monkeypatch):
    monkeypatch.setattr("replay_tui.memory.replaying.why_no_sandbox", lambda: "no")
    head = commit(root, answer="wrong")
    fields = event(check=check("false"), claim_level="CONFIRMED", scope=str(root))
    project.memory.record([fields | {"environment": {"python": "3"}}])
    assert project.memory.replay("A", run=True).events

    def without_summaries():
        return [each.to_json() | {"summary": ""} for each in project.memory.show("A").events]

    before, run = without_summaries(), session()
    run.bash("cat .nooa/ledger.jsonl", f"{before} {head}")
    import_session(project, run)
    project.forget("last", confirm=True)
    assert without_summaries() == before


def test_the_ledger_reads_the_same_after_a_run_that_printed_it_is_forgotten(sample, root):
    def judgements():
        findings = [(f.id, f.analyzer, f.severity) for f in sample.loop.queue()]
        return findings, [(audit.id, audit.status) for audit in sample.memory.audits()]

    def field_names():
        return re.findall(r'"([^"]*)":', ledger.read_text())

    ledger, run = root / ".nooa/ledger.jsonl", session("printer")
    before, names = judgements(), field_names()
    run.bash("cat .nooa/ledger.jsonl", ledger.read_text())
    import_session(sample, run)
    sample.forget(run.id, confirm=True)
    assert (judgements(), field_names()[: len(names)]) == (before, names)
    assert sample.check() == []


def words_in(kind):
    """The names of a type's fields and its fixed choices, and those of the types in it."""
    if isinstance(kind, type) and issubclass(kind, Model):
        inner = [field.annotation for field in kind.model_fields.values()]
        return {*kind.model_fields}.union(*map(words_in, inner))
    return {kind} if isinstance(kind, str) else set().union(*map(words_in, get_args(kind)))


def test_the_vocabulary_has_every_field_and_choice_of_the_events(sample):
    # The models of events' data are those that ignore unknown fields. Using them imports them.
    assert sample.digest().attention
    data = [model for model in Model.__subclasses__() if model.model_config["extra"] == "ignore"]
    assert len(data) > 5
    kinds = (Event, *data, ReplayVerdict, CheckVerdict, Against, RescueOutcome)
    assert {word for kind in kinds for word in words_in(kind) if len(word) > 5} <= LEDGER_WORDS


def test_a_secret_that_is_also_a_word_of_this_program_is_blanked(project):
    run = session()
    run.prompt("The password is tombstones")
    import_session(project, run)
    project.memory.record([event(summary="tombstones")])
    project.forget("last", confirm=True)
    assert project.memory.show("A").events[0].summary == "[forgotten]"


@pytest.mark.parametrize("share", [0.2, 0.9, 1.5])
def test_on_a_nearly_full_disk_nothing_is_changed(leaked, root, share):
    room = int((root / ".nooa/evidence.db").stat().st_size * share)
    before = every_byte(root)
    arguments = "forget", leaky_run().id, "--yes"
    done = process(*arguments, preexec_fn=capped(resource.RLIMIT_FSIZE, room))
    assert (done.returncode, every_byte(root) == before) == (1, True)
    assert "MB of free space" in done.stderr
    assert (process(*arguments).returncode, holders(root)) == (0, set())


def test_if_the_evidence_cannot_be_erased_it_says_how_to_finish(leaked, root, monkeypatch):
    monkeypatch.setattr("replay_tui.core.store.evidence.connections._TIMEOUT_SECONDS", 0)
    run = leaky_run().id
    with closing(sqlite3.connect(root / ".nooa/evidence.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM bodies").fetchall()
        with pytest.raises(ReplayError, match=f"forget {run} --yes"):
            leaked.forget(run[:8], confirm=True)
    assert (steps_of(leaked, "leaky"), leaked.check()) == ([], [])
    leaked.forget(run, confirm=True)
    assert (holders(root), len(leaked.search("marigold"))) == (set(), 2)
