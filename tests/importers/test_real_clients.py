"""What the real Codex and Gemini CLI wrote for a scripted model, so that the truth is known."""

import pytest

from replay_tui.core.model.facts import call_facts
from tests.importers.formats.support import assert_same_in_pieces
from tests.support import calls

TOUCHED = ["exit1.txt", "other.txt", "sysmsg.txt", "warned.txt"]
FIX = "ok error ok ok", ["cart.py"], 7260
CODEX_HOOK = "hook ok ok ok ok ok hook ok hook error", ["asked.txt", "exit127.txt", *TOUCHED], 22605
MIXED = "ok error ok ok error ok error", ["cart.py", "notes.md"], 7260
CODEX_MCP = "ok ok error ok policy", [], 9315
# Each call's status or who refused it, the files that changed, and the tokens.
ANSWERS = {
    "codex-tools-fix": FIX,
    "codex-code-mode-fix": FIX,
    "codex-code-mode-fix-output-only": FIX,
    "gemini-fix": FIX,
    "codex-code-mode-mixed-scripts": MIXED,
    "codex-tools-hook": CODEX_HOOK,
    "codex-code-mode-hook": CODEX_HOOK,
    "gemini-hook": ("hook ok ok ok ok hook hook hook error", TOUCHED, 19545),
    "codex-tools-mcp": CODEX_MCP,
    "codex-code-mode-mcp": CODEX_MCP,
    "gemini-mcp": ("ok error ok ok", [], 7260),
}


@pytest.fixture
def transcripts(shared):
    return {path.stem: path for path in (shared / "clients/transcripts").iterdir()}


def test_every_transcript_has_its_answers(transcripts):
    assert transcripts.keys() == ANSWERS.keys()


@pytest.mark.parametrize("name", ANSWERS)
def test_a_transcript_reads_as_what_happened(project, transcripts, name):
    outcomes, files, tokens = ANSWERS[name]
    assert project.import_transcripts(transcripts[name]).warnings == ()
    assert [call_facts(c).refused_by or c.status for c in calls(project)] == outcomes.split()
    (run,) = project.runs()
    assert (sorted(run.files_changed), run.tokens) == (sorted(files), tokens)
    assert project.check() == []


@pytest.mark.parametrize("name", [name for name, answers in ANSWERS.items() if answers is FIX])
def test_each_step_has_the_tokens_of_its_own_response(project, transcripts, name):
    project.import_transcripts(transcripts[name])
    assert [n.meta.get("tokens") for n in project.nodes()] == [None, 1050, 1251, 1452, 1653, 1854]


@pytest.mark.parametrize("name", [name for name in ANSWERS if name.endswith("mcp")])
def test_an_mcp_call_is_labelled_with_its_server(project, transcripts, name):
    project.import_transcripts(transcripts[name])
    assert all("history" in call.label for call in calls(project)[-4:])


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_a_line_at_a_time_equals_the_whole(root, transcripts, name):
    assert_same_in_pieces(root, transcripts[name].read_text(encoding="utf-8"))
