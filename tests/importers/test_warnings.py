import pytest

from tests.importers.formats.agents import opencode_message
from tests.importers.formats.examples import EXAMPLES, at
from tests.importers.formats.support import load

CALL = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}
RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "ok"}
PROMPT = {"role": "user", "content": "Mend it"}


def in_list(record, name, item):
    return [record | {name: [*record[name], item]}]


def openhands(records, held):
    event = {"id": 99, "timestamp": at(9), "source": "agent", "action": "batch", "args": held}
    return [*records, event]


def otlp(records, held):
    span = {"traceId": "ab", "spanId": "cd", "name": "batch", "events": [held]}
    return [*records, {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}]


# How each format might one day record work in a new place.
NEW_RECORDS = {
    "codex record": lambda r, held: [*r, {"timestamp": at(30), "type": "batch", "payload": held}],
    "codex item": lambda r, held: [*r, {"type": "response_item", "payload": {"type": "x", **held}}],
    "codex event": lambda r, held: [*r, {"type": "event_msg", "payload": {"type": "x", **held}}],
    "gemini-cli message": lambda r, held: [*r, {"id": "n", "type": "batch", **held}],
    "gemini-cli change": lambda r, held: [*r, {"$set": {"batch": held}}],
    "opencode part": lambda r, held: in_list(
        r[0], "messages", opencode_message(9, "assistant", held)
    ),
    "copilot-cli event": lambda r, held: [*r, {"type": "batch", "data": held}],
    "cursor record": lambda r, held: [*r, {"type": "batch", **held}],
    "cline message": lambda r, held: in_list(r[0], "messages", {"role": "batch", **held}),
    "pi entry": lambda r, held: [*r, {"type": "batch", **held}],
    "qwen-code record": lambda r, held: [*r, {"type": "batch", **held}],
    "atif step": lambda r, held: in_list(r[0], "steps", {"source": "agent", **held}),
    "swe-agent step": lambda r, held: in_list(r[0], "trajectory", held),
    "mini-swe-agent reply": lambda r, held: [*r, {"role": "assistant", **held}],
    "openhands event": openhands,
    "otlp span": otlp,
    "nova event": lambda r, held: [*r, {"ts": at(30), "event": "batch", "data": held}],
}


@pytest.mark.parametrize("place", NEW_RECORDS)
def test_work_in_a_new_place_is_not_passed_over_in_silence(project, place):
    records = EXAMPLES[place.split()[0]].records
    for work in (CALL, RESULT, PROMPT):
        report = load(project, NEW_RECORDS[place](records, {"batch": [work]}))
        assert "though it holds" in report.warnings[0].message


def test_warnings_are_grouped_by_file_and_kind(project):
    report = load(project, EXAMPLES["codex"].text + '{torn\n[1]\n{"also" torn\n' * 200)
    assert [(warning.line, warning.count) for warning in report.warnings] == [(17, 400), (18, 200)]


def test_warnings_from_many_files_take_a_line_for_each_kind(cli, root):
    for number in range(30):
        (root / f"{number}.jsonl").write_text(EXAMPLES["codex"].text + f"{{torn {number}\n" * 2)
    first, last = cli("import", root).err.splitlines()
    assert first.endswith("(60 times in 30 files)")
    assert "--json" in last
    assert len(cli.json("import", root)["warnings"]) == 30
