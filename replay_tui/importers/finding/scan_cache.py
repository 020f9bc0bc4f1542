"""What was learnt from each transcript, so that one that has not changed is not read again."""

import json
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.files import replace_file, signature_of
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.version import __version__
from replay_tui.core.model.facts import READER_VERSION
from replay_tui.core.store.evidence.tables import FORMAT
from replay_tui.core.store.store import Store

_LAYOUT = 4
# Every import loads the cache, and few transcripts are still growing.
_MOST_BOOKMARKS = 20


class ScanCache:
    """Remembers each transcript's state. If it is absent, stale or damaged, files are read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache_folder / "transcripts.memo"
        self._saved = ""
        self._files: Json = {}
        self._in_git: Json = {}
        self._databases: Json = {}
        self._void = ""
        with suppress(OSError, UnicodeError):
            checksum, _, text = self._path.read_text(encoding="utf-8").partition("\n")
            if checksum == _checksum(text):
                self._saved = text
                self._files, self._in_git, self._databases = json.loads(text)
            else:
                self._void = text

    def imported_by_another_version(self) -> dict[Path, str]:
        """Give the files that another version's cache had as imported, with their `state` then."""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            saved = json.loads(self._void)
            files = saved if isinstance(saved, dict) else saved[0]
            return {Path(key): f["state"] for key, f in files.items() if "imported" in f}
        return {}

    def facts(self, paths: Sequence[Path]) -> Json:
        """Give what is known of these files as they are now. The caller adds to it.

        When they change, all is dropped but the receipt of their import, which becomes `earlier`.
        """
        key, state = str(paths[0].absolute()), content_hash([signature_of(path) for path in paths])
        known = self._files.get(key, {})
        if known.get("state") != state:
            earlier = known.get("imported") or known.get("earlier")
            self._files[key] = {"state": state} | ({"earlier": earlier} if earlier else {})
        facts: Json = self._files[key]
        return facts

    def database_facts(self, path: Path) -> Json:
        """Give what is known of an agent's database and its sessions. The caller adds to it."""
        facts: Json = self._databases.setdefault(str(path.absolute()), {})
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
        if self._text() != self._saved and self._store.is_initialized():
            with suppress(OSError):
                self._prune()
                self._saved = self._text()
                self._path.parent.mkdir(exist_ok=True)
                content = f"{_checksum(self._saved)}\n{self._saved}".encode()
                replace_file(self._path, [content], durable=False, private=True)

    def _prune(self) -> None:
        """Drop the files that are gone, and the bookmarks of all but those that changed last."""
        self._files = {key: facts for key, facts in self._files.items() if Path(key).exists()}
        self._databases = {key: f for key, f in self._databases.items() if Path(key).exists()}
        marked = [key for key, f in self._files.items() if f.get("imported", {}).get("place")]
        marked.sort(key=lambda key: Path(key).stat().st_mtime_ns)
        for key in marked[:-_MOST_BOOKMARKS]:
            self._files[key]["imported"]["place"] = None

    def _text(self) -> str:
        return json.dumps([self._files, self._in_git, self._databases])


def _checksum(text: str) -> str:
    """Hash the cache with the versions that wrote it, so that any other version finds it void."""
    return content_hash(__version__, FORMAT, READER_VERSION, _LAYOUT, text)
