"""Working out a call's typed facts from the call and its result."""

from replay_tui.core.base.text import one_line
from replay_tui.core.effects.checks.outcome import check_outcome
from replay_tui.core.effects.checks.parts import parts_of, parts_of_tool
from replay_tui.core.model.facts import CallFacts, Check
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.writing.labels import headline
from replay_tui.importers.writing.outcomes import tests_tally
from replay_tui.importers.writing.refusals import guard_of, refuser_of, was_cancelled

_SUBJECT_WIDTH = 120


def facts_of(step: Step, result: Result | None, project: str) -> CallFacts:
    facts = CallFacts(
        subject=one_line(_subject(step), _SUBJECT_WIDTH),
        refused_by=refuser_of(result),
        guard=guard_of(result),
        was_cancelled=was_cancelled(result),
        is_poll=step.is_poll,
    )
    check = None if facts.did_nothing else _check(step, result, project)
    tally = tests_tally(result.output, check) if result and check == "failed" else None
    return facts._replace(check=check, tests_failed=tally.tests if tally else 0)


def _check(step: Step, result: Result | None, project: str) -> Check | None:
    if step.kind not in ("command", "other", "edit"):
        return None
    if command := step.command or step.polled_command:
        return check_outcome(parts_of(command, project, step.folder), result)
    return check_outcome(parts_of_tool(step.tool), result)


def _subject(step: Step) -> str:
    """Give nothing where the step's command or files say what it is about."""
    if not step.tool or step.command or step.edits or (step.kind == "read" and step.reads):
        return ""
    if step.kind == "search" and any(step.reads):
        return step.subject
    if step.kind == "agent":
        return step.subject or headline(step.text)
    return step.subject or _first_text_argument(step)


def _first_text_argument(step: Step) -> str:
    values = step.arguments.values() if isinstance(step.arguments, dict) else [step.arguments]
    return next((value for value in values if isinstance(value, str) and value.strip()), "")
