"""Caches for the tools that will not run without one, as the user's are read-only in a sandbox."""

import os
import shutil
from pathlib import Path

from replay_tui.core.execution.probing import output_lines

_VARIABLES = ("UV_CACHE_DIR", "npm_config_cache", "GOCACHE", "GOLANGCI_LINT_CACHE")


def cache_variables(scratch: Path) -> dict[str, str]:
    return {name: str(scratch / name) for name in _VARIABLES}


def warm_go_cache(scratch: Path) -> None:
    """Link in what the user's Go has compiled, or it starts with the standard library each time.

    This is only for the sandbox, in which nothing can be written through the links.
    """
    for cache in output_lines(scratch, "go", "env", "GOCACHE"):
        for folder in Path(cache).glob("[0-9a-f][0-9a-f]"):
            shutil.copytree(folder, scratch / "GOCACHE" / folder.name, copy_function=os.symlink)
