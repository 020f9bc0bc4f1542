"""Telling from a harness's own words that a call never ran.

Only the start of a failed result is read, since a command may print any of these words.
"""

import re

from replay_tui.core.model.facts import Refuser
from replay_tui.core.model.guard_reasons import REASON_START, guard_named_in
from replay_tui.core.model.records import Result


def _opening(*patterns: str) -> re.Pattern[str]:
    wrapping = r"\s*(?:<tool_use_error>|Error: |Script error:\s*)?"
    return re.compile(f"{wrapping}(?:{'|'.join(patterns)})")


# Each has Claude Code's words, then Codex's, then Gemini CLI's, then those of other agents.
_REFUSALS: dict[Refuser, re.Pattern[str]] = {
    "user": _opening(
        r"The user doesn't want to (?:proceed|take)|Permission for this tool use was denied",
        r"(?:(?:exec command|patch) |exec_command failed.*)?rejected by (?:the )?user",
        r"\[Operation Cancelled\] Reason: User (?:did not allow|denied|cancelled the operation)",
        r"The user (?:rejected|dismissed|denied) ",
        r"The user (?:chose to skip|cancelled) the tool call",
        r'Tool "\w+" was canceled by the user',
    ),
    "hook": _opening(
        r"PreToolUse:\S+ hook |Hook PreToolUse:\S+ denied|\w+ operation blocked by hook",
        r"(?:Command|Tool call) blocked by PreToolUse hook",
        r"Tool execution blocked",
        REASON_START,  # Some versions of Claude Code put nothing before a hook's reason.
    ),
    "policy": _opening(
        r"Permission to use (?s:.*) has been (?:auto-)?denied|Claude requested permissions to ",
        r"(?:exec command|patch) rejected|MCP tool call cancelled: .*approval",
        r"Tool execution (?:for .* )?denied by policy",
        r"The user has specified a rule which prevents|Permission denied and could not request",
    ),
}
_CANCELLED = _opening(r"Sibling tool call errored|Cancelled: parallel tool call")


def refuser_of(result: Result | None) -> Refuser | None:
    text = _harness_text(result)
    named = (who for who, words in _REFUSALS.items() if text and words.match(text))
    return next(named, "policy" if result and result.was_declined else None)


def guard_of(result: Result | None) -> str:
    """Name the guard that stopped the call, if one did."""
    return guard_named_in(_harness_text(result)) if refuser_of(result) == "hook" else ""


def was_cancelled(result: Result | None) -> bool:
    """Tell whether the call was dropped because another, made with it, failed."""
    return bool(_CANCELLED.match(_harness_text(result)))


def _harness_text(result: Result | None) -> str:
    # A call that has an exit code ran.
    is_unrun = result is not None and result.failed and result.exit_code in (None, -1)
    return result.output[:5000] if result and is_unrun else ""
