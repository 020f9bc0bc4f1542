"""Asking the user's own tools where they keep things."""

import os
import subprocess
from pathlib import Path

_TIMEOUT_SECONDS = 60


def output_lines(folder: Path, *command: str) -> list[str]:
    """Give the lines that a program prints with no virtualenv activated, or none if it fails."""
    try:
        printed = subprocess.check_output(
            command,
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return list(filter(None, os.fsdecode(printed).splitlines()))
