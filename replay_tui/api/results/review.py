"""A review of a diff, and its parts."""

from replay_tui.blame.review import Request, Review, ReviewedFile, ReviewedHunk, RunFinding
from replay_tui.blame.review_checks import CheckAfter, HunkCheck

__all__ = [
    "CheckAfter",
    "HunkCheck",
    "Request",
    "Review",
    "ReviewedFile",
    "ReviewedHunk",
    "RunFinding",
]
