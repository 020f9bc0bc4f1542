"""What was learnt from each transcript, so that one that has not changed is not read again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.files import replace_file, signature_of
from replay_tui.core.base.jsontext import Json, digest
from replay_tui.core.base.version import __version__
from replay_tui.core.store.evidence.tables import FORMAT
from replay_tui.core.store.store import Store


class ScanCache:
    """Remembers each transcript's state. If it is absent, stale or damaged, files are read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache_folder / "transcripts.memo"
        self._saved = ""
        self._entries: Json = {}
        with suppress(OSError, UnicodeError):
            checksum, _, text = self._path.read_text(encoding="utf-8").partition("\n")
            if checksum == _checksum(text):
                self._saved, self._entries = text, json.loads(text)

    def facts(self, paths: Sequence[Path]) -> Json:
        """Give what is known of these files as they are now. The caller adds to it."""
        key, state = str(paths[0].absolute()), digest([signature_of(path) for path in paths])
        if self._entries.get(key, {}).get("state") != state:
            self._entries[key] = {"state": state}
        facts: Json = self._entries[key]
        return facts

    def save(self) -> None:
        """Write the cache, but only into an existing store: finding nothing creates nothing."""
        if json.dumps(self._entries) != self._saved and self._store.is_ours():
            with suppress(OSError):
                self._entries = {key: f for key, f in self._entries.items() if Path(key).exists()}
                self._saved = json.dumps(self._entries)
                self._path.parent.mkdir(exist_ok=True)
                replace_file(self._path, [f"{_checksum(self._saved)}\n{self._saved}".encode()])


def _checksum(text: str) -> str:
    return digest(__version__, FORMAT, text)
