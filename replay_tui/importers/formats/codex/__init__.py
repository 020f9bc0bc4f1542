"""Codex."""

from replay_tui.importers.formats.codex.reader import NAME, is_fork, read, recognises

__all__ = ["NAME", "is_fork", "read", "recognises"]
