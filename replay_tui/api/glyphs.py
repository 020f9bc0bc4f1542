"""The one-character signs that every surface uses, so that nothing rests on colour alone."""

from typing import TYPE_CHECKING

from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node

if TYPE_CHECKING:
    from replay_tui.blame.tracing.claims import LineMatch
    from replay_tui.history.attention import ConcernKind
    from replay_tui.history.run_diff import Relation
    from replay_tui.impact.grading.grades import Grade

GRADE_GLYPHS: "dict[Grade, str]" = {
    "breaks": "■",
    "escaped": "▲",
    "likely": "◆",
    "unknown": "?",
    "order": "·",
}
CHECK_GLYPHS = {"passed": "✓", "failed": "✗", "unknown": "?", "none": "·"}
CONCERN_GLYPHS: "dict[ConcernKind, str]" = {
    "failing_run": "✗",
    "finding": "▲",
    "open_fix": "↳",
    "untested_run": "?",
}
MATCH_GLYPHS: "dict[LineMatch, str]" = {
    "exact": " ",
    "reformatted": "≈",
    "moved": "→",
    "reworded": "~",
}
RELATION_GLYPHS: "dict[Relation, str]" = {
    "same": "=",
    "outcome": "!",
    "text": "~",
    "other": "≠",
    "left": "<",
    "right": ">",
}
_SPOKEN_GLYPHS = {"prompt": "›", "message": "‹"}
_OUTCOME_GLYPHS = {"ok": "✓", "passed": "✓", "error": "✗", "failed": "✗", "unknown": "?"}


def glyph_of(node: Node) -> str:
    """Give the sign for what a node is, or for how it ended."""
    if node.is_fix:
        return "↳"
    if node.kind in _SPOKEN_GLYPHS:
        return _SPOKEN_GLYPHS[node.kind]
    # A check that passed does not make up for the rest of a command that failed.
    outcome = node.status if node.failed else check_of(node) or node.status
    return _OUTCOME_GLYPHS.get(outcome, "○")
