"""What an import has done, and where it looks."""

from replay_tui.importers.finding.places import TranscriptPlace
from replay_tui.importers.report import ImportReport

__all__ = ["ImportReport", "TranscriptPlace"]
