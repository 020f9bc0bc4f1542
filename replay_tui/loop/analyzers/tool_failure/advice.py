"""What to do about a failure that keeps coming back."""

import re

from replay_tui.core.base.text import one_line
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.recovery import bare_command
from replay_tui.loop.analyzers.tool_failure.harm import Harm
from replay_tui.loop.findings import suggest_instruction

_LONGEST_QUOTE = 100
_SLIPS = (
    ("has not been read", "Read a file before you edit or overwrite it."),
    ("modified since", "After a formatter or a generator runs, read a file again before editing."),
    (
        "to replace not found|did not appear verbatim|0 occurrences found",
        "Read the lines again just before an edit, and copy them exactly.",
    ),
    (
        "matches of the string|multiple occurrences",
        "Quote enough lines in an edit to make the place unique.",
    ),
    ("verification failed", "Read the lines again just before a patch, and keep patches small."),
    ("does not exist", "List or search for a file before you open it; do not guess paths."),
    ("no such file", "List or search for a file before you use it; do not guess paths."),
    ("command timed out", "Run long commands in the background, or on a smaller target."),
)
_MISSING = (
    ("unknown skill", "Install that skill, or take its name out of the agent's instructions."),
    ("spawn", "The agent's own tool cannot start its program. Reinstall or restart the agent."),
    ("command not found", "Install that program, or tell the agent which one to use."),
    ("no module named", "Install that module, or tell the agent which environment to use."),
)


def advice_for(harm: Harm) -> str:
    """Suggest what worked instead, a known cure, or else how to find the cause."""
    failure, worked = harm.example, harm.worked_instead
    bad, good = bare_command(failure), bare_command(worked) if worked else ""
    if bad and good and max(len(bad), len(good)) <= _LONGEST_QUOTE:
        return suggest_instruction(f"Run `{good}`, not `{bad}`.")
    error = failure.error.lower()
    if cure := next((line for sign, line in _MISSING if re.search(sign, error)), None):
        return cure + _what_worked(worked)
    if cure := next((line for sign, line in _SLIPS if re.search(sign, error)), None):
        return suggest_instruction(cure)
    if worked:
        return "Put the form that works into the agent's instructions." + _what_worked(worked)
    if harm.is_slip:
        return "The agent fixes this by itself. Tell it the cause, to spare it the detour."
    if bad and len(bad) <= _LONGEST_QUOTE:
        return f"Run `{bad}` yourself. Fix what it reports, or tell the agent to leave it out."
    return f"Find the cause in the latest failure: replay-tui show {failure.short_id}"


def advice_for_path(path: str, worked: Node | None) -> str:
    advice = f"If the agent's instructions name {path}, correct them. If not, say what to use."
    return advice + _what_worked(worked)


def _what_worked(call: Node | None) -> str:
    return f" What worked: {one_line(bare_command(call) or call.label, 80)}" if call else ""
