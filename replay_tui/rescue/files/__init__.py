"""The files that a rescue works on: its own worktree, and what the agent may change there."""
