"""A task of Cline 3 or earlier: the bare list of messages that was sent to the model.

Results, the user's words, the time and the folder are all told in the text of user messages.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Step, Usage
from replay_tui.importers.formats.cline.tools import TOOLS
from replay_tui.importers.formats.cline.xml_calls import XML_TOOLS, with_calls_parsed
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    blocks_of,
    content_text,
    dig,
    first_text,
    local_time,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import EXIT_CODE, with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at

_DETAILS = "<environment_details>"
_FOLDER = re.compile(r"(?m)^# Current Working Directory \((.*)\) Files")
_TIME = re.compile(r"# Current Time\n(.*) \(.*UTC([+-]?\d{1,2}(?:\.\d{1,2})?):00\)")
# The time is written in the user's locale, and only this form leaves no doubt which is the month.
_US_TIME = re.compile(r"[1-9]\d?/[1-9]\d?/\d{4}, [\d:]+\s[AP]M")
_TYPED = re.compile(r"(?s)<(task|feedback|answer|user_message)>(.*?)</\1>")
_RESULT_HEADER = re.compile(r"(?s)\[(\w+)(?: .*?)?\] Result:\s?")
_COMMAND_ENDED = re.compile(
    rf"Command (?:failed with|executed successfully \()\s?exit code {EXIT_CODE}.*\n?(?:Output:\n)?"
)
_NOT_RUN = re.compile(r"(?:Skipping tool \[|Tool \[(?=.*was (?:not executed|interrupted)))(\w+)")
_FAILURES = ("The tool execution failed", "The user denied this operation")
# The results of these hold what the user answered, where those of others may only quote it.
_TALKING_TOOLS = (
    *("attempt_completion", "ask_followup_question"),
    *("plan_mode_respond", "plan_mode_response"),
)
_SAVED = re.compile(
    r'(?s)The content was successfully saved .*?<final_file_content path="[^\n]*">\n'
    r"(.*)\n</final_file_content>"
)


def recognises(message: Json) -> bool:
    if message.get("role") == "assistant":
        return bool(text_at(message, "modelInfo", "providerId"))
    return message.get("role") == "user" and bool(_details(message))


def read(messages: list[Json], source: Source) -> Iterator[Record]:
    if not messages:
        return
    # Only the folder's name has the task's id, and a copy has to be the same run.
    talk = Conversation(content_hash(messages[0].get("content")), own_tools=TOOLS)
    yield Run(id=talk.run, folder=working_folder(messages))
    for position, message in enumerate(messages):
        if message.get("role") == "assistant":
            yield from _reply(talk, content_hash(position, message.get("content")), message)
        elif message.get("role") == "user":
            # A task's folder is named by the time at which it began.
            began = time_at(source.path.absolute().parent.name) if position == 0 else None
            yield from _user_message(talk, position, message, _time(message) or began, source)
        else:
            warn_if_unread(source, message)
    yield from talk.end_turn(is_provisional=True)


def working_folder(messages: list[Json]) -> str:
    """Give the last folder that is named, since a task can be resumed in another checkout."""
    found = (_FOLDER.search(_details(message)) for message in reversed(messages))
    return next((folder[1] for folder in found if folder), "")


def _details(message: Json) -> str:
    texts = (text_at(block, "text") for block in blocks_of(message.get("content")))
    return next((text for text in texts if text.startswith(_DETAILS)), "")


def _time(message: Json) -> datetime | None:
    told = _TIME.search(_details(message))
    if "ts" in message or not (told and _US_TIME.fullmatch(told[1])):
        return time_at(message, "ts")
    return local_time(told[1], "%m/%d/%Y, %I:%M:%S %p", float(told[2]))


def _reply(talk: Conversation, key: str, message: Json) -> Iterator[Record]:
    at, model = time_at(message, "ts"), text_at(message, "modelInfo", "modelId")
    counts = dig(message, "metrics", "tokens")
    usage = Usage(*(count_at(counts, name) for name in ("prompt", "completion", "cached")))
    yield from talk.answered_by(model)
    yield talk.spend(key, usage, at, model=model)
    # Results have no ids, so a call that got none must not take a later one's.
    talk.unanswered.clear()
    for index, block in enumerate(with_calls_parsed(blocks_of(message.get("content")))):
        talk.think(text_at(block, "thinking"))
        talk.say(key, text_at(block, "text"), at, message)
        if block.get("type") == "tool_use":
            tool, call_id = text_at(block, "name"), text_at(block, "id")
            yield talk.call(f"{key}:{index}", tool, block.get("input"), at, block, call_id=call_id)
            if tool in _TALKING_TOOLS:
                answer = first_text(block.get("input"), "result", "response", "question")
                yield from talk.note(f"{key}:{index}:answer", answer, at, None)


def _user_message(
    talk: Conversation, position: int, message: Json, at: datetime | None, source: Source
) -> Iterator[Record]:
    typed: list[str] = []
    for call_id, text in _texts(message):
        if call := _call_answered(talk, call_id, text):
            result = _result(talk, call, text, at)
            yield result
            if call.tool not in _TALKING_TOOLS and not result.output.startswith(_FAILURES):
                continue
        # A known tool's spare result is no loss: Cline answers some failed calls twice.
        elif (header := _RESULT_HEADER.match(text)) and header[1] not in XML_TOOLS:
            source.warn(f"A result of {header[1]} was skipped: its call was not recognised.")
        typed += [words.strip() for _, words in _TYPED.findall(text)]
    yield from talk.prompt(content_hash(position, typed), "\n\n".join(typed), at, message)


def _texts(message: Json) -> list[tuple[str, str]]:
    """List a message's texts, each with the id of the call that it answers, if it names one."""
    texts: list[tuple[str, str]] = []
    for block in blocks_of(message.get("content")):
        text = text_at(block, "text") or content_text(block.get("content"))
        if text.startswith(_DETAILS):
            continue
        # Early versions put a result's header and its body in two blocks.
        if texts and texts[-1][1].endswith("] Result:") and not _RESULT_HEADER.match(text):
            call_id, header = texts.pop()
            texts.append((call_id, f"{header}\n{text}"))
        else:
            texts.append((text_at(block, "tool_use_id"), text))
    return texts


def _call_answered(talk: Conversation, call_id: str, text: str) -> Step | None:
    if call_id and (named := talk.unanswered.get(talk.key_of(call_id))):
        return named
    header = _RESULT_HEADER.match(text) or _NOT_RUN.match(text)
    # The result of `use_subagents` is headed `[subagents]`.
    calls = (call for call in talk.unanswered.values() if header and call.tool.endswith(header[1]))
    return next(calls, None)


def _result(talk: Conversation, call: Step, text: str, at: datetime | None) -> Result:
    body = text.removeprefix(f"[{call.tool} for '{call.command}'] Result:\n")
    if body == text and (header := _RESULT_HEADER.match(text)):
        body = text[header.end() :]
    result = replace(talk.result(call.key, body, at, {"text": text}), exit_code=None)
    if body.startswith(_FAILURES) or _NOT_RUN.match(text):
        return replace(result, failed=True)
    if call.tool == "write_to_file" and (saved := _SAVED.match(body)):
        # Cline trims the content and takes off a code fence, and the editor may format it.
        written = saved[1].replace("\r\n", "\n")
        edits = tuple(replace(edit, new=written) for edit in call.edits)
        return replace(result, failed=False, edits=edits)
    if call.kind != "command":
        return replace(result, failed=False)
    if ended := _COMMAND_ENDED.match(body):
        return with_exit_code(replace(result, output=body[ended.end() :]), int(ended[1]))
    return replace(result, failed=None)
