import pytest

from tests.importers.formats.examples import codex_meta, rollout
from tests.support import session, shared_table, write_lines


@pytest.mark.parametrize(
    "case", shared_table("awkward/expected.tsv"), ids=lambda case: case["file"]
)
def test_an_awkward_file_gives_its_answers(project, shared, case):
    path = shared / "awkward" / case["file"]
    report = project.import_transcripts(path)
    assert (report.tool_calls, report.failed) == (int(case["tool_calls"]), int(case["failed"]))
    assert case["warns"] in ("any", "yes" if report.warnings else "no")
    assert project.search(case["must_find"])
    assert project.import_transcripts(path).steps == 0
    assert project.check() == []


@pytest.mark.parametrize("ending", ["\n", ""])
def test_undecodable_bytes_cost_a_warning_and_no_record(project, root, ending):
    run = session()
    run.prompt("Mend the MENU")
    run.bash("ls", "MENU.txt")
    text = run.transcript().rstrip() + ending
    (root / "run.jsonl").write_bytes(text.encode().replace(b"MENU", b"caf\xe9"))
    report = project.import_transcripts(root / "run.jsonl")
    assert [(warning.line, warning.count) for warning in report.warnings] == [(1, 2)]
    assert all("not UTF-8" in warning.message for warning in report.warnings)
    assert (project.nodes()[0].label, report.tool_calls) == ("Mend the caf\ufffd", 1)


def test_a_timestamp_that_cannot_be_read_costs_a_warning(project, root):
    run = session()
    run.prompt("Mend the menu")
    run.records[-1]["timestamp"] = "01/02/2026 09:00"
    run.bash("ls", "menu.txt")
    (warning,) = project.import_transcripts(write_lines(root / "run.jsonl", run.records)).warnings
    assert "has no time" in warning.message
    assert project.nodes()[0].meta["timeUnknown"]


def test_a_text_block_with_no_text_adds_nothing_to_a_prompt(project, root):
    said = [{"type": "input_text", "text": None}, {"type": "input_text", "text": "Mend the menu"}]
    message = "response_item", {"type": "message", "role": "user", "content": said}
    project.import_transcripts(write_lines(root / "run.jsonl", rollout(codex_meta(), message)))
    assert [step.label for step in project.nodes()] == ["Mend the menu"]
