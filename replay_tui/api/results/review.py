"""A review of a diff, and its parts."""

from replay_tui.blame.review.checks import HunkCheck
from replay_tui.blame.review.report import Item, as_markdown, headline, sections, traced_hunks
from replay_tui.blame.review.results import Request, Review, ReviewedFile, ReviewedHunk, RunFinding
from replay_tui.core.repository.diffs import FileDiff, Hunk

__all__ = [
    "FileDiff",
    "Hunk",
    "HunkCheck",
    "Item",
    "Request",
    "Review",
    "ReviewedFile",
    "ReviewedHunk",
    "RunFinding",
    "as_markdown",
    "headline",
    "sections",
    "traced_hunks",
]
