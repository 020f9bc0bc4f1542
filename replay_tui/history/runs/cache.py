"""Files under `cache/` that keep what is slow to compute about runs."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any
from zlib import crc32

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.files import replace_file
from replay_tui.core.graph.graph import Graph
from replay_tui.core.store.store import Store


class RunCache:
    """Caches JSON values, each under a hash of everything that it was computed from.

    A stale value is therefore never found. If the file is damaged, commands are only slower.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._path = store, store.cache_folder / f"{name}.runs"
        self._has_grown = False

    def __contains__(self, key: str) -> bool:
        return key.encode() in self._entries

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self._entries)

    def get(self, key: str, make: Callable[[], Any]) -> Any:
        """Give the cached value, or make and cache it. Either way it has been through JSON."""
        if key not in self:
            self._entries[key.encode()] = json.dumps(make(), separators=(",", ":")).encode()
            self._has_grown = True
        return json.loads(self._entries[key.encode()])

    def save(self, keys: Collection[str], graph: Graph) -> None:
        """Write the values with these keys, if the store still holds the graph they came from."""
        if not (self._has_grown and self._store.is_initialized()):
            return
        kept = (key.encode() for key in keys if key in self)
        content = b"".join(b"%b %b\n" % (key, self._entries[key]) for key in kept)
        with suppress(OSError, ReplayError):
            if self._store.is_current(graph):
                self._path.parent.mkdir(exist_ok=True)
                chunks = b"%d\n" % crc32(content), content
                replace_file(self._path, chunks, durable=False, private=True)
                self._has_grown = False
                # A `forget` may have ended meanwhile, and nothing of its run may stay.
                if not self._store.is_current(graph):
                    self._path.unlink()

    @cached_property
    def _entries(self) -> dict[bytes, bytes]:
        with suppress(OSError):
            checksum, _, content = self._path.read_bytes().partition(b"\n")
            if checksum == b"%d" % crc32(content):
                return dict(line.partition(b" ")[::2] for line in content.split(b"\n")[:-1])
        return {}


def discard_run_caches(store: Store) -> None:
    for path in store.cache_folder.glob("*.runs*"):
        path.unlink(missing_ok=True)
