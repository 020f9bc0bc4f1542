"""The digest, and its parts."""

from replay_tui.history.attention import Concern
from replay_tui.history.digest import BranchWork, Digest, Week

__all__ = ["BranchWork", "Concern", "Digest", "Week"]
