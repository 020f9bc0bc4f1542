"""A large graph's index on disk. If it is absent, stale or damaged, the graph is simply parsed."""

import marshal
import sys
from array import array
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from replay_tui.core.base.files import Signature, replace_file
from replay_tui.core.base.version import __version__
from replay_tui.core.graph.index import Index
from replay_tui.core.graph.text import Layout

_SMALLEST_WORTH_IT = 256 * 1024


def load_index(path: Path, signature: Signature, size: int) -> tuple[Layout, Index] | None:
    """`signature` and `size` are those of the `replay.json` that was read."""
    try:
        with path.open("rb") as file:
            checksum, body = file.readline(), file.read()
    except OSError:
        return None
    # marshal trusts its input. The seal names an inode, so no file from elsewhere has it.
    if checksum != _checksum(signature, size, body):
        return None
    (bounds, *rest), parts = marshal.loads(body)
    index = Index()
    for name, part in parts.items():
        if isinstance(part, bytes):
            getattr(index, name).frombytes(part)
        else:
            setattr(index, name, part)
    return Layout(array("q", bounds), *rest), index


def save_index(path: Path, signature: Signature, size: int, layout: Layout, index: Index) -> None:
    if size >= _SMALLEST_WORTH_IT:
        body = marshal.dumps((tuple(layout), vars(index)))
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            replace_file(path, [_checksum(signature, size, body), body], durable=False)


def _checksum(signature: Signature, size: int, body: bytes) -> bytes:
    made_by = __version__, sys.implementation.cache_tag, sys.byteorder, tuple(vars(Index()))
    return f"{made_by} {signature} {size} {crc32(body)}\n".encode()
