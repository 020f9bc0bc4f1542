"""What was learnt from each transcript, so that one that has not changed is not read again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from replay_tui.core.files import replace_file, signature_of
from replay_tui.core.jsontext import Json, digest
from replay_tui.core.store import Store
from replay_tui.core.version import __version__


class FileMemo:
    """A cache: if it is absent, stale or damaged, files are simply read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache_folder / "transcripts.json"
        self._saved = ""
        self._entries: Json = {}
        with suppress(OSError, ValueError, TypeError, RecursionError):
            self._saved = self._path.read_text(encoding="utf-8")
            seal, entries = json.loads(self._saved)
            if seal == digest(__version__, entries):
                self._entries = entries

    def facts(self, paths: Sequence[Path]) -> Json:
        """What is known of these files as they are now. The caller adds to it."""
        key, state = str(paths[0].absolute()), digest([signature_of(path) for path in paths])
        if self._entries.get(key, {}).get("state") != state:
            self._entries[key] = {"state": state}
        facts: Json = self._entries[key]
        return facts

    def save(self) -> None:
        """Only into a store that has been written to: finding nothing creates nothing."""
        if self._text() != self._saved and self._store.is_ours():
            with suppress(OSError):
                self._entries = {key: f for key, f in self._entries.items() if Path(key).exists()}
                self._saved = self._text()
                self._path.parent.mkdir(exist_ok=True)
                replace_file(self._path, [self._saved.encode()])

    def _text(self) -> str:
        return json.dumps([digest(__version__, self._entries), self._entries])
