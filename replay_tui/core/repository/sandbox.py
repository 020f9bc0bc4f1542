"""Running a command that we do not trust: with a time limit, and under bubblewrap if it works."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

from replay_tui.core.base import limits

# Everything can be read and nothing written. /run is hidden for the sockets of daemons in it.
_BUBBLEWRAP = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run"),
    *("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
_SECRET_VARIABLE = re.compile(r"(?i)key|token|secret|passw|credential|auth|^aws_|^git_")
_CREDENTIALS = (
    *(".ssh", ".aws", ".gnupg", ".kube", ".docker", ".config/gh", ".config/gcloud", ".claude"),
    *(".codex", ".netrc", ".npmrc", ".pypirc", ".git-credentials"),
)
_KEPT_BYTES = limits.MIB


@dataclass(frozen=True)
class CommandResult:
    """How a command ended, and what it printed. `exit_code` is None if it ran out of time."""

    exit_code: int | None
    output: str


def why_no_sandbox() -> str | None:
    program = shutil.which("bwrap")
    return "bubblewrap is not installed" if program is None else _why_it_fails(program)


@cache
def _why_it_fails(program: str) -> str | None:
    tried = subprocess.run([program, *_BUBBLEWRAP, "true"], capture_output=True, text=True)
    return f"bubblewrap cannot run here ({tried.stderr.strip()})" if tried.returncode else None


def run_isolated(
    command: str,
    folder: Path,
    *,
    writable: Sequence[Path],
    timeout: float,
    sandboxed: bool,
    variables: Mapping[str, str],
    read_only: Sequence[Path] = (),
    hidden: Sequence[Path] = (),
    import_from: Sequence[Path] = (),
) -> CommandResult:
    """Run a shell command without the environment's secrets. All that it starts ends with it."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as log,
    ):
        inherited = {k: v for k, v in os.environ.items() if not _SECRET_VARIABLE.search(k)}
        environment = (
            inherited | {"TMPDIR": scratch} | _imports_from([*import_from, folder / "src", folder])
        )
        mounts = _mounts([*writable, Path(scratch)], read_only, hidden)
        # They are set inside the sandbox, so that one such as LD_PRELOAD cannot act on bwrap.
        settings = [word for pair in variables.items() for word in ("--setenv", *pair)]
        inside = ["--chdir", str(folder), "sh", "-c", command]
        wrapped = ["bwrap", *_BUBBLEWRAP, *mounts, *settings, *inside]
        process = subprocess.Popen(
            wrapped if sandboxed else command,
            shell=not sandboxed,
            cwd=folder,
            env=environment if sandboxed else environment | dict(variables),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            exit_code = process.wait(timeout)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            _end(process)
        return CommandResult(exit_code, _both_ends(log))


def _mounts(
    writable: Sequence[Path], read_only: Sequence[Path], hidden: Sequence[Path]
) -> list[str]:
    mounts = [word for path in writable for word in ("--bind", str(path), str(path))]
    mounts += [word for path in read_only for word in ("--ro-bind", str(path), str(path))]
    for path in (*hidden, *(Path.home() / name for name in _CREDENTIALS)):
        if path.is_dir() and not (path / "pyvenv.cfg").exists():
            mounts += ["--tmpfs", str(path.resolve())]
        elif path.is_file():
            mounts += ["--ro-bind", os.devnull, str(path.resolve())]
    return mounts


def _imports_from(folders: Sequence[Path]) -> dict[str, str]:
    """Put folders first on Python's path, or an editable install would give the original code."""
    first = [str(path) for path in folders if path.is_dir()]
    rest = filter(None, [os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join([*first, *rest]), "PYTHONDONTWRITEBYTECODE": "1"}


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()


def _both_ends(log: IO[bytes]) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    data = log.read(_KEPT_BYTES)
    if size > _KEPT_BYTES:
        log.seek(max(size - _KEPT_BYTES, _KEPT_BYTES))
        data += (b"\n[...]\n" if size > 2 * _KEPT_BYTES else b"") + log.read(_KEPT_BYTES)
    return data.decode(errors="replace")
