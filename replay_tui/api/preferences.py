"""`project.preferences`: small choices, such as the theme, that a surface keeps for next time."""

from contextlib import suppress

from replay_tui.core.store.store import Store


class Preferences:
    """Values kept in the store's cache. Losing one does no harm, so no failure is reported."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, name: str) -> str | None:
        with suppress(OSError, UnicodeError):
            return (self._store.cache_folder / name).read_text().strip()
        return None

    def set(self, name: str, value: str) -> None:
        """Keep a value, unless that would be the first thing written to the project."""
        if self._store.is_initialized():
            with suppress(OSError):
                self._store.cache_folder.mkdir(exist_ok=True)
                (self._store.cache_folder / name).write_text(value)
