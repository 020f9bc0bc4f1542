"""Reading text however it was saved, and writing it so that a crash loses nothing."""

import io
import json
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from replay_tui.core.base.compression import load_zstd
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import encode

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LONGEST_STEM = 60
"""In characters. With a suffix, a temporary file's name must still fit in 255 bytes."""


class UnreadableText(ValueError):
    """The bytes are not text, or their compression is damaged."""


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[IO[str]]:
    """Open a file of UTF-8, UTF-16 or UTF-32 as text: plain, gzip or zstd. Only LF ends a line."""
    with path.open("rb") as file, _as_text(file, errors) as text:
        yield text


def decode_text(data: bytes) -> str:
    """Decode bytes as `open_text` would decode a file."""
    with _as_text(io.BufferedReader(io.BytesIO(data)), "strict") as text:
        return text.read()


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


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def replace_file(
    path: Path, chunks: Iterable[bytes | memoryview], durable: bool = True, private: bool = False
) -> None:
    """Replace a file atomically: a reader sees all of the old content, or all of the new.

    If `durable`, that holds even after a power cut. A file that exists keeps its mode and, if
    we may give it, its owner. A new one is for its owner only if `private`.
    """
    path = path.resolve()
    temporary = path.with_name(f"{path.name[:_LONGEST_STEM]}.{os.getpid()}.tmp")
    try:
        # Whoever opened the file before its mode was narrowed could go on reading it.
        with open(
            temporary, "wb", opener=_owner_only if private or path.exists() else None
        ) as file:
            with suppress(FileNotFoundError):
                _copy_permissions(path.stat(), temporary)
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


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        # One by one, since a user may choose among their groups but cannot give a file away.
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, *owner)
    path.chmod(status.st_mode)


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_output(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Write a file that the user named: atomically, or in place if it cannot be replaced."""
    chunks = [data] if isinstance(data, bytes) else data
    try:
        if path.exists() and (descriptor := _descriptor_named_by(path)) is not None:
            # Opening it by name would empty a file to which the shell has redirected it.
            with open(descriptor, "wb", closefd=False) as file:
                file.writelines(chunks)
        elif _is_replaceable(path):
            replace_file(path, chunks)
        else:
            with path.open("wb") as file:
                file.writelines(chunks)
    except OSError as error:
        raise ReplayError(f"Cannot write {path}: {error.strerror or error}.") from error


def _descriptor_named_by(path: Path) -> int | None:
    """Give the open descriptor that a path such as `/dev/stdout` or `/dev/fd/3` stands for."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor_named_by(path.parent / path.readlink()) if path.is_symlink() else None


def _is_replaceable(path: Path) -> bool:
    """Tell whether a path is free, or is a regular file that we may both write and rename."""
    try:
        is_regular = stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return True
    return is_regular and all(os.access(each, os.W_OK) for each in (path, path.resolve().parent))


def append_lines(path: Path, lines: bytes) -> None:
    """Add UTF-8 lines to a text file, durably: all of them or, if the disk is full, none.

    A file that someone saved as UTF-16, or compressed, is written again as plain UTF-8. A new file
    is for its owner only.
    """
    with open(path, "a+b", opener=_owner_only) as file:
        file.seek(max(file.tell() - 1, 0))
        last_byte = file.read(1)
    if not _is_plain_utf8(path):
        replace_file(path, [encode(read_text(path).rstrip() + "\n"), lines])
    elif last_byte in (b"", b"\n"):
        _append(path, lines)
    else:
        # A crash can leave half a line, and the next one must not fuse with it.
        _append(path, b"\n" + lines)


def _is_plain_utf8(path: Path) -> bool:
    with path.open("rb") as file, _as_text(file, "strict") as text:
        is_compressed = text.buffer is not file
        return text.encoding in ("utf-8", "utf-8-sig") and not is_compressed


def _append(path: Path, data: bytes) -> None:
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
    """Give a value that changes whenever the file does, or None if there is no such file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
