"""Commits, and the runs and steps behind them."""

from replay_tui.blame.commits.links import CommitLink, Share
from replay_tui.blame.commits.view import CommitView, PromptInCommit, RunInCommit

__all__ = ["CommitLink", "CommitView", "PromptInCommit", "RunInCommit", "Share"]
