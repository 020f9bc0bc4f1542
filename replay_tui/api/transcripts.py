"""What `import` can read, and where it looks. The readers load only when these are called."""

import os
from collections.abc import Sequence
from pathlib import Path


def format_names() -> list[str]:
    from replay_tui.importers.formats import FORMATS

    return [known.NAME for known in FORMATS]


def transcript_folders() -> Sequence[Path]:
    """List the agents' own folders, in which an import with no path looks."""
    from replay_tui.importers.discovery import searched_folders

    return searched_folders(os.environ)
