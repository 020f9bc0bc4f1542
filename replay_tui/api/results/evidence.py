"""What is read from a step's evidence: its detail, its edits, and how two runs align."""

from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import DiffLine, Edit, diff_text, hunks_of
from replay_tui.core.store.detail import Detail
from replay_tui.history.run_diff import MEANINGS, Alignment

__all__ = ["MEANINGS", "Action", "Alignment", "Detail", "DiffLine", "Edit", "diff_text", "hunks_of"]
