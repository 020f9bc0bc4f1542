"""Runs, the rows of the tree, and the filters of a search."""

from replay_tui.history.runs.spending import SPENDING_GROUPINGS, Spending, Total
from replay_tui.history.runs.summary import RunSummary
from replay_tui.history.search.query import FILTERS
from replay_tui.history.tree.groups import GROUPINGS, Group, Grouping
from replay_tui.history.tree.outline import Outline, Place
from replay_tui.history.tree.rows import Row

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
