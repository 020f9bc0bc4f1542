import pytest

from replay_tui.core.base.errors import InputError
from tests.importers.formats.examples import EXAMPLES
from tests.importers.formats.support import load

by_agent = pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli"])
NOTES = {
    "a question first": "Why is this not parsed?\n{one}",
    "a question last": "{one}why is this not parsed\n",
    "a fence": "# Bug\n\n```json\n{all}```\n",
    "a saved prompt": "Fix the parser\n\n---\n\nit fails on these\n\n{all}\n---\n\ncommit it\n",
    "two records, then pages": "{two}\n" + "The parser drops these, and it should not.\n\n" * 30,
    "no Latin letters": "この記録が読めません\n{one}",
}


def note(name, shape):
    text = EXAMPLES[name].text
    first, second, *_ = text.splitlines(keepends=True)
    return NOTES[shape].format(one=first, two=first + second, all=text)


@by_agent
def test_notes_in_a_folder_make_no_run_and_no_warning(project, root, name):
    for shape in NOTES:
        (root / f"{shape}.txt").write_text(note(name, shape), encoding="utf-8")
    report = project.import_transcripts(root)
    assert (report.files, report.warnings, report.passed_over) == (0, (), len(NOTES))


def test_a_named_note_is_refused_unless_its_format_is_named_too(project, root):
    with pytest.raises(InputError, match=r"quotes records.*--format codex"):
        load(project, note("codex", "a fence"), "note.md")
    assert project.import_transcripts(root / "note.md", format="codex").tool_calls == 3


@by_agent
def test_a_transcript_with_stray_lines_is_no_note(project, name):
    report = load(project, f"npm warn deprecated\n{EXAMPLES[name].text}Connection closed.\n")
    assert report.tool_calls == EXAMPLES[name].tool_calls
    assert [warning.count for warning in report.warnings] == [2]
