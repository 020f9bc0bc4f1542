"""Reading text however it was saved: as UTF-8, UTF-16 or UTF-32, and plain, gzip or zstd."""

import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import IO, Any, cast

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class UnreadableText(ValueError):
    """The bytes are not text, or their compression is damaged."""


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[IO[str]]:
    """Open a file as text, whatever its encoding and compression. Only LF ends a line."""
    with path.open("rb") as file, _as_text(file, errors) as text:
        yield text


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def decode_text(data: bytes) -> str:
    """Decode bytes as `open_text` would decode a file."""
    with _as_text(io.BufferedReader(io.BytesIO(data)), "strict") as text:
        return text.read()


def is_plain_utf8(path: Path) -> bool:
    with path.open("rb") as file, _as_text(file, "strict") as text:
        is_compressed = text.buffer is not file
        return text.encoding in ("utf-8", "utf-8-sig") and not is_compressed


def load_zstd() -> ModuleType:
    """Import zstd, which the standard library has from Python 3.14. Many commands never need it."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


@contextmanager
def _as_text(file: "io.BufferedReader[Any]", errors: str) -> Iterator[io.TextIOWrapper]:
    stream, compression = file, ""
    faults: tuple[type[Exception], ...] = (EOFError, zlib.error)
    if file.peek(2).startswith(_GZIP_MAGIC):
        import gzip

        stream, compression = cast(io.BufferedReader, gzip.GzipFile(fileobj=file)), "gzip"
        faults += (gzip.BadGzipFile,)
    elif file.peek(4).startswith(_ZSTD_MAGIC):
        zstd = load_zstd()
        stream, compression = zstd.ZstdFile(file), "zstd"
        faults += (zstd.ZstdError,)
    try:
        encoding = json.detect_encoding(stream.peek(4)[:4])
        yield io.TextIOWrapper(stream, encoding, errors, newline="\n")
    except UnicodeError as error:
        raise UnreadableText(f"it is not UTF-8 or UTF-16 text ({error})") from error
    except faults as error:
        raise UnreadableText(f"its {compression} compression is damaged ({error})") from error
