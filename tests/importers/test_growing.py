"""A transcript that has only grown is read on from a bookmark, and gives what a whole one does."""

import json

import pytest

from replay_tui.importers.reading.source import Source
from tests.importers.formats.support import fresh_project, load
from tests.support import session, unpacked_store

SECRET = "Xk93mQ27vLp81Zr64Tn05Wb"


def answers(project):
    def following(node):
        return {each.id for each in project.show(node.id).relations["next"]}

    steps = {node.id: (node.label, node.status, following(node)) for node in project.nodes()}
    return steps, [run.to_json() for run in project.runs()]


def two_turns():
    run = session(cart="total = 1\n")
    run.prompt("Round the total")
    run.read("cart.py", why="It needs rounding.")
    run.bash("pytest -q", "1 passed")
    run.prompt("Now the tax")
    run.bash("pytest -q", "1 failed", code=1)
    return run


@pytest.fixture
def lines_read(monkeypatch):
    """Collect the line of each record that a reader is given after a bookmark."""
    lines, records = [], Source.records

    def noting(source):
        for record in records(source):
            lines.extend([source.line] if source.start else [])
            yield record

    monkeypatch.setattr(Source, "records", noting)
    return lines


def test_only_the_new_lines_are_read(project, lines_read):
    run = two_turns()
    load(project, run.records)
    known = len(run.records)
    run.bash("ruff check .")
    assert load(project, run.records).steps == 1
    assert lines_read == [known + 1, known + 2]


def test_any_growth_gives_the_answers_of_one_import(project, root):
    run = two_turns()
    run.title("Rounding")
    with run.agent("Look around", "List the modules", "There is one."):
        run.bash("ls", "cart.py")
    for number in range(20):
        run.bash(f"echo {number}")
    run.last_uuid = run.records[4]["uuid"]
    run.prompt("No, the discount instead")
    run.say("Done.")
    run.title("Rounding and discounts")
    for count in range(1, len(run.records) + 1):
        load(project, run.records[:count])

    whole = fresh_project(root)
    load(whole, run.records)
    assert answers(project) == answers(whole)
    assert project.runs()[0].title == "Rounding and discounts"


def test_a_file_that_was_rewritten_is_read_whole(project, lines_read):
    load(project, two_turns().records)
    other = session("other")
    for number in range(9):
        other.bash(f"echo {number}")
    assert (load(project, other.records).steps, lines_read) == (9, [])


def test_a_replaced_store_gets_the_beginning_again(project, root):
    run = two_turns()
    load(project, run.records)
    (root / ".nooa/replay.json").unlink()
    run.bash("ruff check .")
    assert load(project, run.records).steps == 6


def test_a_secret_from_before_the_bookmark_is_still_known(project, root, lines_read):
    run = two_turns()
    run.bash("cat .env", f"API_KEY={SECRET}")
    run.bash("ls")
    load(project, run.records)
    run.bash(f"check {SECRET}")
    load(project, run.records)
    assert len(lines_read) == 2
    assert not any(SECRET.encode() in data for data in unpacked_store(root).values())


def test_earlier_warnings_are_still_reported(project):
    run = two_turns()
    first = load(project, "{torn\n" + run.transcript())
    run.bash("ruff check .")
    assert load(project, "{torn\n" + run.transcript()).warnings == first.warnings != ()


def test_a_step_that_a_second_copy_completes_in_the_same_import_counts_once(project, root):
    run = two_turns()
    # The larger copy is read first. It lacks the last result, and has a record that is no step.
    padding = json.dumps({"type": "file-history-snapshot", "snapshot": "x" * 9000})
    lines = run.transcript().splitlines()
    (root / "larger.jsonl").write_text("\n".join([*lines[:-1], padding, ""]))
    (root / "later.jsonl").write_text(run.transcript())
    report = project.import_transcripts(root / "larger.jsonl", root / "later.jsonl")
    assert (report.steps, report.tool_calls, report.failed) == (5, 3, 1)
