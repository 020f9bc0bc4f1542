"""Claude Code."""

from replay_tui.importers.formats.claude_code.reader import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
