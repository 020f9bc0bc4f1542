import pytest

from tests.support import calls, shared_table

CASES = shared_table("corpus/manifest.tsv")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_a_case_gives_its_counts_once(project, shared, case):
    path = shared / "corpus" / case["case"]
    report = project.import_transcripts(path)
    assert report.tool_calls == len(calls(project)) == int(case["tool_calls"])
    if case["failed"] != "-":
        assert report.failed == int(case["failed"])
    assert project.import_transcripts(path).steps == 0
    assert project.check() == []
