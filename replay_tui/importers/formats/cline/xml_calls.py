"""The calls that older tasks of Cline have in a reply's text, as tags with nothing escaped."""

import re
from collections.abc import Iterator

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.fields import text_at

_NAMES = (
    "execute_command read_file write_to_file replace_in_file apply_patch search_files list_files"
    " list_code_definition_names browser_action use_mcp_tool access_mcp_resource web_fetch"
    " web_search ask_followup_question attempt_completion plan_mode_respond new_task condense"
    " summarize_task use_skill use_subagents plan_mode_response act_mode_respond new_rule"
    " report_bug generate_explanation load_mcp_documentation"
)
XML_TOOLS = _NAMES.split()
_CALL = re.compile(rf"(?s)<({'|'.join(XML_TOOLS)})>(\s*(?:<\w+>.*?)??)</\1>")
# A file's content may hold any tag, so it runs to the last closing one.
_PARAMETER = re.compile(r"(?s)<(content|diff)>(.*)</\1>|<(\w+)>(.*?)</\3>")
_THINKING = re.compile(r"(?s)<thinking>(.*?)</thinking>")


def with_calls_parsed(blocks: list[Json]) -> Iterator[Json]:
    """Give a reply's blocks, with the calls and thoughts in its text as blocks of their own."""
    if any(block.get("type") == "tool_use" for block in blocks):
        yield from blocks
        return
    for block in blocks:
        if block.get("type") != "text":
            yield block
            continue
        text, position = text_at(block, "text"), 0
        for call in _CALL.finditer(text):
            yield from _words(text[position : call.start()])
            yield {"type": "tool_use", "name": call[1], "input": _parameters(call[2])}
            position = call.end()
        yield from _words(text[position:])


def _words(text: str) -> Iterator[Json]:
    yield from ({"thinking": thought} for thought in _THINKING.findall(text))
    yield {"text": _THINKING.sub("", text)}


def _parameters(body: str) -> Json:
    return {
        long_name or name: long_value.removeprefix("\n") if long_name else value.strip()
        for long_name, long_value, name, value in _PARAMETER.findall(body)
    }
