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
from functools import cache
from pathlib import Path
from typing import IO

from replay_tui.core.base import limits
from replay_tui.core.base.text import one_line

# Everything can be read and nothing written. /run is hidden for the sockets of daemons in it.
_BUBBLEWRAP = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run"),
    *("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
_CREDENTIALS = (
    *(".ssh", ".aws", ".gnupg", ".kube", ".docker", ".config/gh", ".config/gcloud"),
    *(".netrc", ".npmrc", ".pypirc", ".git-credentials"),
    *(".claude", ".codex", ".gemini", ".qwen", ".copilot", ".cline", ".pi"),
    *(".local/share/opencode", ".cursor", ".config/Cursor"),
)
_KEPT_BYTES = limits.MIB
_NOT_ALLOWED = re.compile("Permission denied|Operation not permitted|No permissions? to creat")
_HOW_TO_ALLOW = (
    "It needs user namespaces. On Ubuntu 24.04 and later, allow them with `echo 'abi <abi/4.0>, "
    "profile bwrap {program} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap "
    "&& sudo apparmor_parser -r /etc/apparmor.d/bwrap`. For other systems, see docs/environment.md"
)


def why_no_sandbox() -> str | None:
    """Say why the sandbox cannot be used, or give None if it can."""
    program = shutil.which("bwrap")
    return "bubblewrap is not installed" if program is None else _why_it_fails(program)


@cache
def _why_it_fails(program: str) -> str | None:
    tried = subprocess.run([program, *_BUBBLEWRAP, "true"], capture_output=True, text=True)
    if not tried.returncode:
        return None
    said = one_line(tried.stderr, 120)
    if _NOT_ALLOWED.search(tried.stderr):
        advice = _HOW_TO_ALLOW.format(program=Path(program).resolve())
        return f"bubblewrap is installed but not allowed ({said}). {advice}"
    return f"bubblewrap cannot run here ({said})"


def run_isolated(
    command: str,
    folder: Path,
    *,
    timeout: float,
    sandboxed: bool,
    inherited: Mapping[str, str],
    variables: Mapping[str, str],
    writable: Sequence[Path],
    read_only: Sequence[Path],
    hidden: Sequence[Path],
) -> tuple[int | None, str]:
    """Run a Bash command, and give its exit code and output. All that it starts ends with it.

    The code is None if it ran out of time. `inherited` are the variables that we trust.
    """
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as log,
    ):
        environment = {**inherited, "TMPDIR": scratch}
        words = [shutil.which("bash") or "/bin/sh", "-c", command]
        if sandboxed:
            mounts = _mounts([*writable, Path(scratch)], read_only, hidden)
            # They are set inside the sandbox, so that one such as LD_PRELOAD cannot act on bwrap.
            settings = [word for pair in variables.items() for word in ("--setenv", *pair)]
            program = shutil.which("bwrap") or "bwrap"
            words = [program, *_BUBBLEWRAP, *mounts, *settings, "--chdir", str(folder), *words]
        process = subprocess.Popen(
            command if sys.platform == "win32" else words,
            shell=sys.platform == "win32",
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
        return exit_code, _both_ends(log)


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


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()


def _both_ends(log: IO[bytes]) -> str:
    """Read a log, without its middle if it is very long."""
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    data = log.read(_KEPT_BYTES)
    if size > _KEPT_BYTES:
        log.seek(max(size - _KEPT_BYTES, _KEPT_BYTES))
        data += (b"\n[...]\n" if size > 2 * _KEPT_BYTES else b"") + log.read(_KEPT_BYTES)
    return data.decode(errors="replace")
