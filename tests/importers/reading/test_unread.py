import pytest

from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

CALLS = [
    {"type": "tool_use", "id": "t1", "name": "Bash", "input": {}},
    {"type": "custom_tool_call", "call_id": "c1", "name": "exec"},
    {"type": "gemini", "toolCalls": [{"name": "replace"}]},
    {"role": "assistant", "tool_calls": [{"function": {"name": "bash"}}]},
    {"action": "run", "args": {"command": "ls"}},
    {"kind": "ActionEvent", "tool_name": "terminal"},
    {"attributes": [{"key": "gen_ai.tool.name", "value": {"stringValue": "bash"}}]},
]
RESULTS = [
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1"}]},
    {"type": "function_call_output", "call_id": "c1", "output": "ok"},
    {"role": "user", "parts": [{"functionResponse": {"name": "replace"}}]},
    {"role": "tool", "content": "ok"},
]
PROMPTS = [
    {"type": "user", "message": {"role": "user", "content": "Mend it"}},
    {"role": "user", "content": [{"type": "input_text", "text": "Mend it"}]},
    {"type": "user_message", "message": "Mend it"},
    {"source": "user", "message": "Mend it"},
]
BOOKKEEPING = [
    {"type": "hook_progress", "toolUseID": "t1", "command": "lint"},
    {"tool_calls": 3, "toolCalls": [], "stop_reason": "tool_use"},
    {"supports": [{"type": "tool_use"}], "source": "user", "key": {}},
    {"text": '{"type": "tool_use", "name": "Bash"}'},
]


def warnings_for(record):
    source = Source([])
    warn_if_unread(source, record)
    return [warning.message for warning in source.warnings]


@pytest.mark.parametrize(
    ("held", "shapes"),
    [("a tool call", CALLS), ("a tool's result", RESULTS), ("a prompt", PROMPTS)],
)
def test_work_is_noticed_at_any_depth(held, shapes):
    expected = [f"A record of type 'news/flash' was skipped, though it holds {held}."]
    for shape in shapes:
        record = {"type": "news", "data": {"type": "flash", "items": [[shape]]}}
        assert warnings_for(record) == expected


@pytest.mark.parametrize("record", BOOKKEEPING)
def test_bookkeeping_is_passed_over_quietly(record):
    assert warnings_for(record) == []
