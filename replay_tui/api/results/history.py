"""Runs, the rows of the tree, and the filters of a search."""

from replay_tui.history.outline import Outline, Place
from replay_tui.history.query import FILTERS
from replay_tui.history.rows import Row
from replay_tui.history.run_groups import GROUPINGS, Group, Grouping
from replay_tui.history.run_summary import RunSummary
from replay_tui.history.spending import SPENDING_GROUPINGS, Spending, Total

__all__ = [
    "FILTERS",
    "GROUPINGS",
    "SPENDING_GROUPINGS",
    "Group",
    "Grouping",
    "Outline",
    "Place",
    "Row",
    "RunSummary",
    "Spending",
    "Total",
]
