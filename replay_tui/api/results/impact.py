"""Grades, blame, undo patches and the lists of fixes."""

from replay_tui.impact.grading.grades import GRADES, Grade, Graded, Impact
from replay_tui.impact.summary import Row, Section
from replay_tui.impact.triage.lists import VERDICTS, Item, Triage, TriageVerdict
from replay_tui.impact.undo.result import PatchCheck, Undo

__all__ = [
    "GRADES",
    "VERDICTS",
    "Grade",
    "Graded",
    "Impact",
    "Item",
    "PatchCheck",
    "Row",
    "Section",
    "Triage",
    "TriageVerdict",
    "Undo",
]
