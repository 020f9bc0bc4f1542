"""A label says in one line what happened."""

import re

from replay_tui.core.base.text import one_line
from replay_tui.core.model.edits import Edit, count_changes
from replay_tui.core.model.facts import CallFacts
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.writing.outcomes import tests_tally

_WIDTH = 120
_TIME_OUT = re.compile("timed out|has no new output after")
# Long settings before a command would be all that a row has room for.
_SETTINGS_FIRST = re.compile(r"^(?=[^\n]{60})(?:env )?(?:[A-Z_]+=[^\s$\"']* )+(?=[\w.])")
_REFUSERS = {"user": "the user", "hook": "a hook", "policy": "the agent's settings"}
_EDIT_VERBS = {"replace": "Edit", "write": "Write", "create": "Write", "delete": "Delete"}


def label_of(step: Step, result: Result | None, facts: CallFacts, error: str, project: str) -> str:
    """Word a step's label. Its paths are already relative to `project`."""
    if not step.tool:
        return headline(step.text) or f"({step.kind} without text)"
    failed = bool(result and result.failed)
    action = one_line(_without_project(_action(step, facts.subject, failed), project), _WIDTH)
    outcome = _outcome(step, result, facts, _without_project(error, project)) if result else ""
    return f"{action}: {outcome}" if outcome else action


def headline(text: str) -> str:
    """Give the start of a prompt or a message, without its Markdown marks, up to any table."""
    start = text.lstrip()[: _WIDTH * 8].partition("\n\n| ")[0]
    return one_line(re.sub(r"(?m)^#+ |\*\*", "", start), _WIDTH)


def _action(step: Step, subject: str, failed: bool) -> str:
    if step.kind == "edit" and step.edits:
        return _edit_action(step.edits, failed)
    if step.kind == "command" and step.command.strip():
        # After `python -c "`, it is the second line that says something.
        command = re.sub(r"""(?<= ["'])\n\s*""", "", step.command.strip(), count=1)
        first, *more = _SETTINGS_FIRST.sub("… ", command).split("\n", 1)
        return first + (" …" if more else "")
    if step.kind == "command" and step.subject:
        return step.subject
    if step.kind == "read" and step.reads:
        return f"Read {_files(step.reads)} {step.subject}"
    if step.kind == "search" and step.reads and not subject:
        return f"Search {_files(step.reads)}"
    if step.kind == "search":
        places = [path for path in step.reads if path != "."]
        return f"Search {subject}" + (f" in {_files(tuple(places))}" if places else "")
    if step.kind == "agent":
        return f"Agent {subject}"
    return f"{step.tool.removeprefix('mcp__').replace('__', ' ')} {subject}"


def _edit_action(edits: tuple[Edit, ...], failed: bool) -> str:
    if edits[0].moved_to and {edit.path for edit in edits[1:]} <= {edits[0].moved_to}:
        return f"Move {edits[0].path} to {edits[0].moved_to}"
    verbs = {_EDIT_VERBS[edit.action] for edit in edits}
    words = [verbs.pop() if len(verbs) == 1 else "Edit", _files(tuple(e.path for e in edits))]
    if not failed:
        added, removed = map(sum, zip(*map(count_changes, edits), strict=True))
        words += [f"{sign}{count}" for sign, count in (("+", added), ("−", removed)) if count]
    return " ".join(words)


def _outcome(step: Step, result: Result, facts: CallFacts, error: str) -> str:
    if facts.guard:
        return f"stopped by the guard {one_line(facts.guard)}"
    if facts.refused_by:
        return f"refused by {_REFUSERS[facts.refused_by]}"
    if facts.was_cancelled:
        return "cancelled, as another call failed"
    if step.kind == "command":
        tally = tests_tally(result.output, facts.check)
        if tally and not (result.failed and facts.check == "passed"):
            return f"{tally.tests} {tally.word}"
        # No process exits with -1: a harness writes it when it has no code to tell.
        if result.exit_code == -1 and _TIME_OUT.search(result.output[-1000:]):
            return "timed out"
        if result.failed and result.exit_code not in (None, -1):
            return f"exit {result.exit_code}"
    if facts.check == "failed" and not result.failed:
        return "failed"
    if facts.check == "unknown" and result.failed is False and not result.is_running:
        return "outcome unknown"
    return one_line(error.removeprefix("ERROR: ").split(". ")[0], 60).rstrip(".")


def _files(paths: tuple[str, ...]) -> str:
    first, *others = dict.fromkeys(paths)
    return f"{first} and {len(others)} more" if others else first


def _without_project(text: str, project: str) -> str:
    """Take the project's folder, or a worktree nested in it, out of a command or an error."""
    if len(project) < 2 or project not in text:
        return text
    top = rf"{re.escape(project)}(?:/\.claude/worktrees/[\w.+-]+)?"
    folder = rf"""["']?{top}/?["']?"""
    text = re.sub(rf"^cd {folder} ?(?:&&|;) ?|(?<=git )-C {folder} ", "", text)
    return re.sub(rf"(?<![\w./-]){top}/(?=[\w.*])", "", text)
