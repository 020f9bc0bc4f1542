"""Telling what a person asked for from what a harness sent in the user's name."""

import re

from replay_tui.importers.reading.fields import embedded_json, text_at

USER_COMMAND = "User shell command: "
COMPACTED = "Context compacted.\n\n"
"""What stands before the summary that replaces a conversation's history."""

_CONTEXT_BLOCK = re.compile(
    r"(?s)\s*(?:# AGENTS\.md instructions[^\n]*\s*)?"
    r"<(INSTRUCTIONS|environment_context|user_instructions|permissions instructions|skill"
    r"|recommended_plugins|session_context|hook_context|system-reminder|in-app-browser-context"
    r"|collaboration_mode|(?:skills|apps|plugins)_instructions|external_\w+)(?: [^<>\n]*)?>.*?</\1>"
)
# What opens and what closes the context that is added after the user's words.
_APPENDICES = (
    ("--- Content from referenced files ---", "--- End of content ---"),
    ("<hook_context>", "</hook_context>"),
)
_IMAGE = re.compile(r"<image(?: name=[^<>\n]*)?>\s*(?:\[\w*image\w*\]\s*)?</image>")
# Codex's apps list what is open, selected or attached under headings, and the request last.
_REQUEST = re.compile(r"(?m)^## My request(?: for Codex)?:")
_NOTICE_TITLES = {
    "turn_aborted": "Turn aborted: ",
    "subagent_notification": "Subagent notification: ",
    "agent_message_board_notification": "Message board: ",
    "user_shell_command": USER_COMMAND,
    "user_action": "User action: ",
    "codex_internal_context": "From the harness: ",
    "goal_context": "From the harness: ",
    "heartbeat": "From the harness: ",
    "hook_prompt": "From a hook: ",
    "state_snapshot": COMPACTED,
}
_NOTICE = re.compile(rf"<({'|'.join(_NOTICE_TITLES)})(?: [^<>\n]*)?>")
_UNTAGGED_NOTICES = (
    "Warning: The maximum number of unified exec processes",
    "Warning: apply_patch was requested via ",
    "Warning: Your account was flagged for ",
    "Another language model started to solve this problem",
    "System: Please continue.",
    "I ran the following shell command:\n```",
)
# How a harness's template begins, and what stands before and after the task in it.
_TEMPLATES = (
    (("<uploaded_files>", "I have access to a"), "<issue_description>", "</issue_description>"),
    (("<uploaded_files>", "<pr_description>"), "<pr_description>", "</pr_description>"),
    (("We're currently solving",), "ISSUE:\n", "\nINSTRUCTIONS:"),
    (("Please solve this issue:",), "Please solve this issue:", "\nYou can execute bash commands"),
    (("You are an AI assistant tasked",), "\nTask Description:\n", "\nCurrent terminal state:"),
)


def without_boilerplate(text: str) -> str:
    """Strip the context that a harness added to a user's message, which may leave nothing.

    The raw record keeps all of it.
    """
    start = 0
    while block := _CONTEXT_BLOCK.match(text, start):
        start = block.end()
    text = _without_attachments(text[start:].strip())
    if text.startswith("# ") and (heading := _REQUEST.search(text)):
        return text[heading.end() :].strip() or text
    for openings, before, after in _TEMPLATES:
        if text.startswith(openings) and before in text:
            task = text.partition(before)[2]
            task = task.rpartition(after)[0] if after in task else task
            return task.strip().removeprefix("Consider the following PR description:").strip()
    return text


def _without_attachments(text: str) -> str:
    for opening, closing in _APPENDICES:
        if text.endswith(closing):
            text = text.partition(opening)[0].strip() or text
    words, images = _IMAGE.subn("", text)
    return words.strip() or ("[image]" if images else "")


def notice_in(text: str) -> str:
    """Give the words of a message by which the harness reports something, or else nothing."""
    if text.startswith(_UNTAGGED_NOTICES):
        return text
    # Gemini CLI's model may think aloud before it sums up the history.
    if text.startswith("<scratchpad>") and "<state_snapshot>" in text:
        text = text[text.index("<state_snapshot>") :]
    if not (tag := _NOTICE.match(text)):
        return ""
    body = text[tag.end() :].removesuffix(f"</{tag[1]}>").strip()
    body = text_at(embedded_json(body), "status", "completed") or body
    return _NOTICE_TITLES[tag[1]] + body
