"""The one-character signs that every surface uses, so that nothing rests on colour alone."""

from typing import TYPE_CHECKING

from replay_tui.core.model.nodes import Node

if TYPE_CHECKING:
    from replay_tui.history.run_diff import Relation
    from replay_tui.impact.grading.grades import Grade

GRADE_GLYPHS: "dict[Grade, str]" = {
    "breaks": "■",
    "escaped": "▲",
    "likely": "◆",
    "unknown": "?",
    "order": "·",
}
RELATION_GLYPHS: "dict[Relation, str]" = {
    "same": "=",
    "outcome": "!",
    "text": "~",
    "other": "≠",
    "left": "<",
    "right": ">",
}


def glyph_of(node: Node) -> str:
    """Give the sign for what a node is, or for how it ended."""
    if node.is_fix:
        return "↳"
    spoken = {"prompt": "›", "message": "‹"}.get(node.kind)
    return spoken or {"ok": "✓", "error": "✗", "unknown": "?"}.get(node.status, "○")
