"""The folder that a run's paths are made relative to."""

from pathlib import Path

from replay_tui.core.base.paths import is_absolute, normalise, relative_to


class Locator:
    """Places the runs of one import in the project at `root`."""

    def __init__(self, root: Path) -> None:
        self._root = normalise(str(root))

    def top_of(self, folder: str) -> str:
        """Give the project's root if a run's `folder` is inside it, and else that folder."""
        is_inside = is_absolute(folder) and not is_absolute(relative_to(folder, self._root))
        return self._root if is_inside and self._root != "/" else normalise(folder)
