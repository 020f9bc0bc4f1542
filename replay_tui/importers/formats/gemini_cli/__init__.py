"""Gemini CLI."""

from replay_tui.importers.formats.gemini_cli.reader import NAME, read, recognises

__all__ = ["NAME", "read", "recognises"]
