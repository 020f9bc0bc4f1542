"""Typed facts about a call. Rules read these, so that a label can be reworded freely."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.nodes import Node

READER_VERSION = 2
"""Stored on each imported step as `meta.reader`. Raise it when a reader's answers change."""

COULD_NOT_START = (126, 127)
"""A shell's exit codes for a program that it cannot run, or cannot find."""

Check = Literal["passed", "failed", "unknown"]
CHECK_OUTCOMES: tuple[Check, ...] = get_args(Check)
Refuser = Literal["user", "hook", "policy"]

_CHECKS: dict[str, Check] = {check: check for check in CHECK_OUTCOMES}
_REFUSERS: dict[str, Refuser] = {refuser: refuser for refuser in get_args(Refuser)}
_OLD_TALLY = re.compile(r": (\d{1,7}) (?:fail|error)\w*$")
_OLD_PASSES = re.compile(r": \d{1,7} pass\w*$")
_OLD_LINES = re.compile(r"(?= [+−])(?: \+(\d{1,9}))?(?: −(\d{1,9}))?(?:$|: )")
_USUAL_CHECK = re.compile(
    r"(?:^|&& |; )(?:\w+=\S* |(?:uv|poetry) run |npx |python[\d.]* -m )*(?:[\w./]*/)?"
    r"(?:pytest|unittest|tox|mypy|pyright|ruff check|flake8|jest|vitest|mocha|eslint|tsc"
    r"|golangci-lint run|(?:go|cargo|make|just|task|mise|npm|pnpm|yarn|mvnw?|gradlew?)(?: run)?"
    r" (?:test|lint|vet|clippy|check|typecheck|build|verify))(?![\w.])"
)
_HIDES_EXIT_CODE = re.compile(r"[|;\n]|&\s*$|…$")


class CallFacts(NamedTuple):
    subject: str = ""
    """What a search looked for, or what a sub-agent or any other tool was asked about."""
    refused_by: Refuser | None = None
    """Who kept the call from running. `policy` is the agent's own permission settings."""
    guard: str = ""
    """The guard that stopped it, if the hook was ours."""
    was_cancelled: bool = False
    """Whether it was dropped because another call, made with it, failed."""
    is_poll: bool = False
    """Whether the call only waits for more output from a command that is still running."""
    check: Check | None = None
    """How its tests, linters, type checkers and builds went, if it ran any."""
    tests_failed: int = 0

    @property
    def was_refused(self) -> bool:
        return self.refused_by is not None

    @property
    def did_nothing(self) -> bool:
        return self.was_refused or self.was_cancelled

    def to_meta(self) -> Json:
        fields = {
            "subject": self.subject,
            "refused": self.refused_by,
            "guard": self.guard,
            "cancelled": self.was_cancelled,
            "poll": self.is_poll,
            "check": self.check,
            "testsFailed": self.tests_failed,
        }
        return {name: value for name, value in fields.items() if value}


def call_facts(node: Node) -> CallFacts:
    if node.number("reader") is None:
        return _from_label(node)
    return CallFacts(
        subject=node.text("subject"),
        refused_by=_REFUSERS.get(node.text("refused")),
        guard=node.text("guard"),
        was_cancelled=bool(node.number("cancelled")),
        is_poll=bool(node.number("poll")),
        check=check_of(node),
        tests_failed=node.number("testsFailed") or 0,
    )


def check_of(node: Node) -> Check | None:
    """Give a step's check. For one from `add` or from release 0.1.0, it is a guess."""
    if recorded := node.text("check"):
        return _CHECKS.get(recorded)
    if node.command and node.status and node.number("reader") is None:
        return _guess_check(node)
    return None


def lines_changed(node: Node) -> tuple[int, int]:
    """Give the lines that an edit added and removed. Release 0.1.0 kept them in the label alone."""
    added, removed = node.number("linesAdded"), node.number("linesRemoved")
    if added is None and removed is None and (old := _OLD_LINES.search(node.label)):
        added, removed = int(old[1] or 0), int(old[2] or 0)
    return added or 0, removed or 0


def has_time(node: Node) -> bool:
    """Tell whether a step recorded when it ran. If not, it bears the time of its import."""
    return not node.meta.get("timeUnknown")


def went_wrong(node: Node) -> bool:
    """Tell whether the call failed, or ran a check that failed whatever its exit code."""
    return node.failed or check_of(node) == "failed"


def did_nothing(node: Node) -> bool:
    """Tell whether the call was refused or cancelled."""
    return node.failed and call_facts(node).did_nothing


def may_have_edited(node: Node) -> bool:
    """Tell whether a step's `files` are files that it changed, by a tool or by the shell."""
    if node.kind == "edit":
        return not node.failed
    return node.kind == "command" and bool(node.command) and not did_nothing(node)


def _guess_check(node: Node) -> Check | None:
    """Guess a check from the command, the status and the label, without parsing the shell."""
    is_shown = _shows_exit_code(node.command)
    if is_shown is None or _old_refuser(node) or _was_cancelled(node):
        return None
    if node.kind and _OLD_TALLY.search(node.label):
        return "failed"
    if node.failed:
        return "unknown" if node.number("exitCode") in COULD_NOT_START else "failed"
    if node.kind and _OLD_PASSES.search(node.label):
        return "passed"
    # The status of a step from `add` is somebody's word, and not an exit code.
    return "passed" if node.status == "ok" and (is_shown or not node.kind) else "unknown"


@lru_cache(maxsize=4096)
def _shows_exit_code(command: str) -> bool | None:
    """Tell whether a command exits with its check's exit code. None if it has no known check."""
    check = _USUAL_CHECK.search(command)
    return not _HIDES_EXIT_CODE.search(command, check.end()) if check else None


def _old_refuser(node: Node) -> Refuser | None:
    if node.label.endswith("refused by the user"):
        return "user"
    return "hook" if node.error.startswith(("PreToolUse:", "Tool execution blocked")) else None


def _was_cancelled(node: Node) -> bool:
    return node.error.startswith(("Sibling tool call errored", "Cancelled: parallel tool call"))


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
        refused_by=_old_refuser(node),
        was_cancelled=_was_cancelled(node),
        is_poll=label.startswith("Wait") and not node.command,
        check=check_of(node),
        tests_failed=int(tally[1]) if tally else 0,
    )
