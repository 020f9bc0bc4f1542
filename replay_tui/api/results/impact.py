"""Grades, blame, undo patches and the lists of fixes."""

from replay_tui.impact.grading.grades import GRADES, Grade, Graded
from replay_tui.impact.result import Impact
from replay_tui.impact.summary import Row, Section
from replay_tui.impact.triage.dependents import first_list
from replay_tui.impact.triage.lists import VERDICTS, Item, Triage, TriageVerdict
from replay_tui.impact.triage.suggestions import DEFAULT_LIMIT, Suggestion, Suggestions
from replay_tui.impact.undo.result import PatchCheck, Undo

__all__ = [
    "DEFAULT_LIMIT",
    "GRADES",
    "VERDICTS",
    "Grade",
    "Graded",
    "Impact",
    "Item",
    "PatchCheck",
    "Row",
    "Section",
    "Suggestion",
    "Suggestions",
    "Triage",
    "TriageVerdict",
    "Undo",
    "first_list",
]
