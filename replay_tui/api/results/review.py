"""A review of a diff, and its parts."""

from replay_tui.blame.review.checks import HunkCheck
from replay_tui.blame.review.ranking import HEADINGS, STATUS_GLYPHS, RankedFile, ranked_files
from replay_tui.blame.review.report import Item, as_markdown, headline, sections, traced_hunks
from replay_tui.blame.review.results import (
    Request,
    Review,
    ReviewedFile,
    ReviewedHunk,
    RunFinding,
    Status,
)
from replay_tui.core.repository.diffs import FileDiff, Hunk

__all__ = [
    "HEADINGS",
    "STATUS_GLYPHS",
    "FileDiff",
    "Hunk",
    "HunkCheck",
    "Item",
    "RankedFile",
    "Request",
    "Review",
    "ReviewedFile",
    "ReviewedHunk",
    "RunFinding",
    "Status",
    "as_markdown",
    "headline",
    "ranked_files",
    "sections",
    "traced_hunks",
]
