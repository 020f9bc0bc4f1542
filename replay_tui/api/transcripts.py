"""What `import` can read, and where it looks. The readers load only when these are called."""

from collections.abc import Sequence
from pathlib import Path


def format_names() -> list[str]:
    """List the names that `import --format` takes."""
    from replay_tui.importers.formats import FORMATS

    return [known.name for known in FORMATS]


def transcript_folders() -> Sequence[Path]:
    """List the agents' own folders, in which an import with no path looks."""
    from replay_tui.importers.formats import FORMATS

    return [folder for known in FORMATS for folder in known.folders()]
