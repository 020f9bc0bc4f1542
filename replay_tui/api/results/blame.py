"""Who wrote a file's lines."""

from replay_tui.blame.fixed_by import FixedBy, Suspect
from replay_tui.blame.line_history import Blame
from replay_tui.blame.lines import BlamedLine, FileBlame
from replay_tui.blame.places import Place
from replay_tui.blame.tracing.claims import LineMatch
from replay_tui.history.step_context import StepOrigin

__all__ = [
    "Blame",
    "BlamedLine",
    "FileBlame",
    "FixedBy",
    "LineMatch",
    "Place",
    "StepOrigin",
    "Suspect",
]
