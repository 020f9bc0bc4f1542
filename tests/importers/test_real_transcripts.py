import pytest

from tests.support import calls, shared_table

CASES = [
    case | {"case": f"{folder}/{case['case']}"}
    for folder in ("corpus", "more-agents")
    for case in shared_table(f"{folder}/manifest.tsv")
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_a_case_gives_its_counts_once(project, shared, case):
    path = shared / case["case"]
    report = project.import_transcripts(path)
    assert report.tool_calls == len(calls(project)) == int(case["tool_calls"])
    if case["failed"] != "-":
        assert report.failed == int(case["failed"])
    assert project.import_transcripts(path).steps == 0
    assert project.check() == []


@pytest.mark.parametrize(
    "case",
    [
        row
        for row in shared_table("awkward/expected.tsv")
        if row["file"].startswith(("otlp", "codex"))
    ],
    ids=lambda row: row["file"],
)
def test_repeated_spans_and_copied_calls_count_once(project, shared, case):
    report = project.import_transcripts(shared / "awkward" / case["file"])
    assert (report.tool_calls, report.failed) == (int(case["tool_calls"]), int(case["failed"]))
    assert any(case["must_find"] in project.detail(call.id).output for call in calls(project))
    assert project.check() == []
