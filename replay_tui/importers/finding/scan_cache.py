"""What was learnt from each transcript, so that one that has not changed is not read again."""

import json
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.files import replace_file, signature_of
from replay_tui.core.base.jsontext import Json, digest
from replay_tui.core.base.version import __version__
from replay_tui.core.model.facts import READER_VERSION
from replay_tui.core.store.evidence.tables import FORMAT
from replay_tui.core.store.store import Store

_LAYOUT = 2


class ScanCache:
    """Remembers each transcript's state. If it is absent, stale or damaged, files are read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache_folder / "transcripts.memo"
        self._saved = ""
        self._files: Json = {}
        self._in_git: Json = {}
        with suppress(OSError, UnicodeError):
            checksum, _, text = self._path.read_text(encoding="utf-8").partition("\n")
            if checksum == _checksum(text):
                self._saved = text
                self._files, self._in_git = json.loads(text)

    def facts(self, paths: Sequence[Path]) -> Json:
        """Give what is known of these files as they are now. The caller adds to it."""
        key, state = str(paths[0].absolute()), digest([signature_of(path) for path in paths])
        if self._files.get(key, {}).get("state") != state:
            self._files[key] = {"state": state}
        facts: Json = self._files[key]
        return facts

    def git_facts(self, key: str) -> Json:
        """Give what is known of a ref, or of some blobs. The caller adds to it."""
        facts: Json = self._in_git.setdefault(key, {})
        return facts

    def keep_git_facts(self, keys: Container[str]) -> None:
        """Drop what is known of all other refs and blobs."""
        self._in_git = {key: facts for key, facts in self._in_git.items() if key in keys}

    def save(self) -> None:
        """Write the cache, but only into an existing store: finding nothing creates nothing."""
        if self._text() != self._saved and self._store.is_ours():
            with suppress(OSError):
                self._files = {key: f for key, f in self._files.items() if Path(key).exists()}
                self._saved = self._text()
                self._path.parent.mkdir(exist_ok=True)
                replace_file(self._path, [f"{_checksum(self._saved)}\n{self._saved}".encode()])

    def _text(self) -> str:
        return json.dumps([self._files, self._in_git])


def _checksum(text: str) -> str:
    """Hash the cache with the versions that wrote it, so that any other version finds it void."""
    return digest(__version__, FORMAT, READER_VERSION, _LAYOUT, text)
