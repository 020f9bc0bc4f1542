import pytest

from tests.support import shared_table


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
