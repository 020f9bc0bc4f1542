"""Commits, and the runs and steps behind them."""

from replay_tui.blame.commit_links import CommitLink, Share
from replay_tui.blame.commit_view import CommitView, PromptInCommit, RunInCommit

__all__ = ["CommitLink", "CommitView", "PromptInCommit", "RunInCommit", "Share"]
