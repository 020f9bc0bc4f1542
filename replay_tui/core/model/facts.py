"""Typed facts about a call. Rules read these, so that a label can be reworded freely."""

import re
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.nodes import Node

READER_VERSION = 2
"""Stored on each imported step as `meta.reader`. Raise it when a reader's answers change."""

_OLD_TALLY = re.compile(r": (\d{1,7}) (?:fail|error)\w*$")


class CallFacts(NamedTuple):
    subject: str = ""
    """What a search looked for, or what a sub-agent or any other tool was asked about."""
    was_refused: bool = False
    is_poll: bool = False
    """Whether the call only waits for more output from a command that is still running."""
    tests_failed: int = 0

    def to_meta(self) -> Json:
        fields = {
            "subject": self.subject,
            "refused": self.was_refused,
            "poll": self.is_poll,
            "testsFailed": self.tests_failed,
        }
        return {name: value for name, value in fields.items() if value}


def call_facts(node: Node) -> CallFacts:
    if node.number("reader") is None:
        return _from_label(node)
    return CallFacts(
        subject=node.text("subject"),
        was_refused=bool(node.number("refused")),
        is_poll=bool(node.number("poll")),
        tests_failed=node.number("testsFailed") or 0,
    )


def _from_label(node: Node) -> CallFacts:
    """Recover the facts of a step from release 0.1.0, which kept them in its label alone."""
    label, tally = node.label, _OLD_TALLY.search(node.label)
    subject = label.rpartition(": ")[0] if node.failed and node.kind else label
    if node.kind == "search":
        subject = subject.removeprefix("Search ")
        subject = subject.rpartition(" in ")[0] if set(node.files) - {"."} else subject
    elif node.kind == "agent":
        subject = subject.removeprefix("Agent ")
    elif node.kind == "other":
        subject = subject.removeprefix(node.tool.removeprefix("mcp__").replace("__", " ")).strip()
    return CallFacts(
        subject=subject,
        was_refused=label.endswith("refused by the user"),
        is_poll=label.startswith("Wait") and not node.command,
        tests_failed=int(tally[1]) if tally else 0,
    )
