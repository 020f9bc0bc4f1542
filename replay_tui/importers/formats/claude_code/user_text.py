"""Telling what a person typed from what Claude Code sends in the user's name."""

import re

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.fields import content_text, text_at
from replay_tui.importers.reading.prompts import COMPACTED

_CONTEXT_TAGS = r"local-command-[\w-]+|system-reminder|ide_\w+|user-prompt-submit-hook"
_LEADING_CONTEXT = re.compile(rf"(?s)<({_CONTEXT_TAGS})>.*?</\1>\s*")
_TRAILING_REMINDER = "\n<system-reminder>"
_SLASH_COMMAND = re.compile(r"<command-(?:name|message)>")
_NOTIFICATION = re.compile(r"<(?:task|agent|bash)-notification>")
# A notification may come inside a reminder, or after a warning that no person wrote it.
_BEFORE_NOTIFICATION = re.compile(
    r"(?s)(?:<system-reminder>\s*)?"
    r"(?:(?:\[SYSTEM NOTIFICATION|A background agent completed).{0,2000}?)?"
    rf"(?={_NOTIFICATION.pattern})"
)
_WRAPPER_NAMES = {
    "teammate-message": "From a teammate",
    "cross-session-message": "From another session",
    "agent-message": "From another agent",
    "user-memory-input": "To remember",
    "tick": "Tick",
}
_WRAPPED = re.compile(rf"(?s)<({'|'.join(_WRAPPER_NAMES)})\b[^>]*>(.*)</\1>")
_PLAIN_NOTICE = re.compile(
    r"\[Request interrupted|\w+ hook (?:feedback|blocking error):|Unknown (?:skill|slash command): "
    r"|Caveat: The messages below were generated|Another Claude session sent a message"
    r"|Operation stopped by hook|\[SYSTEM NOTIFICATION|\[Subagent hand-back\]|Tool loaded\.\Z"
)
_CONTINUATION = "This session is being continued from a previous conversation"
_FROM_A_PERSON = ("", "human", "user", "channel")


def typed_text(blocks: list[Json]) -> str:
    """Join the blocks of a user's message, without the context that was added to them."""
    texts = (_without_context(content_text(block).strip()) for block in blocks)
    return "\n\n".join(filter(None, texts))


def _without_context(text: str) -> str:
    if preamble := _BEFORE_NOTIFICATION.match(text):
        return text[preamble.end() :]
    start = 0
    while context := _LEADING_CONTEXT.match(text, start):
        start = context.end()
    end = len(text)
    while text.endswith("</system-reminder>", start, end):
        reminder = text.rfind(_TRAILING_REMINDER, start, end)
        if reminder < 0:
            break
        end = len(text[:reminder].rstrip())
    return text[start:end]


def harness_notice(text: str, record: Json) -> str:
    """Word what the harness or another agent reports. What a person asked for gives nothing."""
    if record.get("isCompactSummary") is True or text.startswith(_CONTINUATION):
        return COMPACTED + text
    if is_notification(text):
        told = (tagged(text, "summary"), tagged(text, "event"), tagged(text, "result"))
        return "\n\n".join(filter(None, told)) or f"Background task {tagged(text, 'status')}"
    if text.startswith(("<bash-stdout>", "<bash-stderr>")):
        printed = f"{tagged(text, 'bash-stdout')}\n{tagged(text, 'bash-stderr')}".strip()
        return f"Output: {printed}" if printed else "No output"
    if wrapped := _WRAPPED.match(text):
        return f"{_WRAPPER_NAMES[wrapped[1]]}: {wrapped[2].strip()}"
    is_from_a_person = text_at(record, "origin", "kind") in _FROM_A_PERSON
    return "" if is_from_a_person and not _PLAIN_NOTICE.match(text) else text


def is_notification(text: str) -> bool:
    return bool(_NOTIFICATION.match(text))


def shell_command(text: str) -> str:
    """Give the command that a person ran with `!`, as it was typed, or else nothing."""
    return f"! {tagged(text, 'bash-input')}" if text.startswith("<bash-input>") else ""


def slash_command(text: str) -> str:
    """Give a slash command with its arguments, as it was typed, or else nothing."""
    if not _SLASH_COMMAND.match(text):
        return ""
    return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip() or text


def tagged(text: str, tag: str) -> str:
    """Give what the first pair of these tags encloses."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
