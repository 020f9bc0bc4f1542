"""Telling what a person asked for from what a harness sent in the user's name."""

import re

from replay_tui.importers.reading.fields import embedded_json, text_at

_CONTEXT_BLOCK = re.compile(
    r"(?s)\s*(?:# AGENTS\.md instructions[^\n]*\s*)?"
    r"<(INSTRUCTIONS|environment_context|user_instructions|permissions instructions|skill"
    r"|recommended_plugins|session_context|hook_context|system-reminder)>.*?</\1>"
)
_NOTICE = re.compile(r"<(turn_aborted|subagent_notification|user_shell_command|user_action)>")
# How a harness's template begins, and what stands before and after the task in it.
_TEMPLATES = (
    (("<uploaded_files>", "I have access to a"), "<issue_description>", "</issue_description>"),
    (("<uploaded_files>", "<pr_description>"), "<pr_description>", "</pr_description>"),
    (("We're currently solving",), "ISSUE:\n", "\nINSTRUCTIONS:"),
    (("Please solve this issue:",), "Please solve this issue:", "\nYou can execute bash commands"),
    (("You are an AI assistant tasked",), "\nTask Description:\n", "\nCurrent terminal state:"),
    (("# Context from my IDE setup",), "## My request for Codex:", ""),
    (("# Context from my IDE setup",), "## My request:", ""),
)


def without_boilerplate(text: str) -> str:
    """Strip the context that a harness added to a user's message, which may leave nothing.

    The raw record keeps all of it.
    """
    start = 0
    while block := _CONTEXT_BLOCK.match(text, start):
        start = block.end()
    text = text[start:].strip()
    for openings, before, after in _TEMPLATES:
        if text.startswith(openings) and before in text:
            task = text.partition(before)[2]
            task = task.rpartition(after)[0] if after and after in task else task
            return task.strip().removeprefix("Consider the following PR description:").strip()
    return text


def notice_in(text: str) -> str:
    """Give the words of a message by which the harness reports something, or else nothing."""
    if not (tag := _NOTICE.match(text)):
        return ""
    body = text[tag.end() :].removesuffix(f"</{tag[1]}>").strip()
    body = text_at(embedded_json(body), "status", "completed") or body
    return f"{tag[1].replace('_', ' ').capitalize()}: {body}"
