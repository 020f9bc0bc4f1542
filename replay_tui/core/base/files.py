"""Writing files so that a crash loses nothing, and noticing that one has changed."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.decoding import is_plain_utf8, read_text
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import encode

_LONGEST_STEM = 60
"""In characters. With a suffix, a temporary file's name must still fit in 255 bytes."""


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
    if not is_plain_utf8(path):
        replace_file(path, [encode(read_text(path).rstrip() + "\n"), lines])
    elif last_byte in (b"", b"\n"):
        _append(path, lines)
    else:
        # A crash can leave half a line, and the next one must not fuse with it.
        _append(path, b"\n" + lines)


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
