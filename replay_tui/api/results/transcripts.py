"""What an import has done, and where it looks."""

from replay_tui.importers.finding.places import Place
from replay_tui.importers.report import ImportReport

__all__ = ["ImportReport", "Place"]
