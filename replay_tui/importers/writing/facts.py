"""Working out a call's typed facts from the call and its result."""

import re

from replay_tui.core.base.text import one_line
from replay_tui.core.model.facts import CallFacts
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.writing.labels import headline
from replay_tui.importers.writing.outcomes import tests_tally

_SUBJECT_WIDTH = 120
_REFUSAL = re.compile(
    r"(?i)user doesn't want to (?:proceed|take)|(?:rejected|aborted) by (?:the )?user"
)


def facts_of(step: Step, result: Result | None) -> CallFacts:
    output, failed = (result.output, bool(result.failed)) if result else ("", False)
    tally = tests_tally(output, failed=failed) if step.kind == "command" else None
    return CallFacts(
        subject=one_line(_subject(step), _SUBJECT_WIDTH),
        was_refused=failed and bool(_REFUSAL.search(output[:300])),
        is_poll=step.is_poll,
        tests_failed=tally.tests if tally and not tally.word.startswith("pass") else 0,
    )


def _subject(step: Step) -> str:
    """Give nothing where the step's command or files say what it is about."""
    if not step.tool or step.command or step.edits or (step.kind == "read" and step.reads):
        return ""
    if step.kind == "agent":
        return step.subject or headline(step.text)
    return step.subject or _first_text_argument(step)


def _first_text_argument(step: Step) -> str:
    values = step.arguments.values() if isinstance(step.arguments, dict) else [step.arguments]
    return next((value for value in values if isinstance(value, str) and value.strip()), "")
