"""What an import has done."""

from replay_tui.importers.report import ImportReport

__all__ = ["ImportReport"]
