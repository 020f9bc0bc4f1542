"""Bodies are compressed together, in packs, since neighbours repeat most of each other's text."""

import sqlite3
from enum import IntEnum

from replay_tui.core.base.decoding import load_zstd
from replay_tui.core.base.limits import MIB

_CACHED_BYTES = 32 * MIB
_LEVEL = 2


class PackKind(IntEnum):
    """What a pack holds, and the size at which it is closed.

    To read one body is to decompress its pack, so what is read often goes into small ones.
    """

    SEARCHED = MIB // 32
    FILES = MIB // 2
    RECORDS = MIB

    @classmethod
    def of(cls, body: bytes, *, is_searched: bool) -> "PackKind":
        if is_searched:
            return cls.SEARCHED
        return cls.RECORDS if body.startswith(b"{") else cls.FILES


class Packs:
    """Reads and writes the `packs` table. No id is used twice, so the cache is never stale."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._cache: dict[int, bytes] = {}
        self._cached_bytes = 0
        self._open: dict[PackKind, int] = {}
        self._unwritten: dict[int, bytearray] = {}

    def read(self, pack: int) -> bytes | bytearray | None:
        """Give a pack's plain bytes, or None if it is missing or damaged."""
        if pack in self._unwritten:
            return self._unwritten[pack]
        if pack not in self._cache:
            data = self._decompress(pack)
            if data is None:
                return None
            while self._cached_bytes > _CACHED_BYTES:
                self._cached_bytes -= len(self._cache.pop(next(iter(self._cache))))
            self._cache[pack] = data
            self._cached_bytes += len(data)
        return self._cache[pack]

    def append(self, body: bytes, kind: PackKind) -> tuple[int, int]:
        """Add a body, and give its pack and where in that it starts. Flush before a commit."""
        if kind in self._open and len(self._unwritten[self._open[kind]]) + len(body) > kind.value:
            self._write(self._open.pop(kind))
        if kind not in self._open:
            pack = self._connection.execute("INSERT INTO packs (data) VALUES (x'')").lastrowid or 0
            self._open[kind], self._unwritten[pack] = pack, bytearray()
        data = self._unwritten[self._open[kind]]
        data += body
        return self._open[kind], len(data) - len(body)

    def flush(self) -> None:
        while self._open:
            self._write(self._open.popitem()[1])

    def _write(self, pack: int) -> None:
        zstd = load_zstd()
        option = zstd.CompressionParameter
        options = {option.compression_level: _LEVEL, option.checksum_flag: 1}
        data = zstd.compress(self._unwritten.pop(pack), options=options)
        self._connection.execute("UPDATE packs SET data = ? WHERE id = ?", (data, pack))

    def _decompress(self, pack: int) -> bytes | None:
        sql = "SELECT CAST(data AS BLOB) FROM packs WHERE id = ?"
        rows = self._connection.execute(sql, (pack,)).fetchall()
        zstd = load_zstd()
        try:
            return zstd.decompress(rows[0][0]) if rows else None
        except zstd.ZstdError:
            return None
