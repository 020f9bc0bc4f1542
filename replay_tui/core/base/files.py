"""Reading text however it was saved, and writing it so that a crash loses nothing."""

import codecs
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from replay_tui.core.base.errors import ReplayError

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class UnreadableText(ValueError):
    """The bytes are not text, or their compression is damaged."""


def _encoding_of(start: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) == 4 and start.count(0) == 2:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[IO[str]]:
    """Open UTF-8, UTF-16 or UTF-32, gzipped or not. Only LF ends a line."""
    with path.open("rb") as file, _as_text(file, errors) as text:
        yield text


def decode_text(data: bytes) -> str:
    with _as_text(io.BufferedReader(io.BytesIO(data)), "strict") as text:
        return text.read()


@contextmanager
def _as_text(file: "io.BufferedReader[Any]", errors: str) -> Iterator[IO[str]]:
    stream = file
    faults: tuple[type[Exception], ...] = (EOFError, zlib.error)
    if file.peek(2)[:2] == b"\x1f\x8b":
        import gzip

        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=file))
        faults += (gzip.BadGzipFile,)
    try:
        encoding = _encoding_of(stream.peek(4)[:4])
        yield io.TextIOWrapper(stream, encoding, errors, newline="\n")
    except UnicodeError as error:
        raise UnreadableText(f"it is not UTF-8 or UTF-16 text ({error})") from error
    except faults as error:
        raise UnreadableText(f"its gzip compression is damaged ({error})") from error


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def replace_file(path: Path, chunks: Iterable[bytes | memoryview], durable: bool = True) -> None:
    """Readers see the old content or the new, whole. If `durable`, even after a power cut."""
    path = path.resolve()
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            with suppress(FileNotFoundError):
                temporary.chmod(path.stat().st_mode)
            file.writelines(chunks)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)
    if durable:
        _sync_folder(path.parent)


def write_output(path: Path, data: bytes) -> None:
    """For a file that the caller named. It is written in place, since it may be a pipe."""
    try:
        path.write_bytes(data)
    except OSError as error:
        raise ReplayError(f"Cannot write {path}: {error.strerror or error}.") from error


def append_file(path: Path, data: bytes) -> None:
    """All of it durably or, if the disk is full, none."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        os.truncate(path, size)
        raise OSError(error.errno, error.strerror, str(path)) from error


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


Signature = tuple[int, ...] | None


def signature_of(path: Path) -> Signature:
    """Changes whenever the file does. None if there is no such file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
