"""Scratch caches for tools that need one, since the user's are read-only in the sandbox."""

import os
import shutil
from pathlib import Path

from replay_tui.core.execution.probing import output_lines

_VARIABLES = ("UV_CACHE_DIR", "npm_config_cache", "GOCACHE", "GOLANGCI_LINT_CACHE")


def cache_variables(scratch: Path) -> dict[str, str]:
    return {name: str(scratch / name) for name in _VARIABLES}


def warm_go_cache(scratch: Path) -> None:
    """Link the user's Go build cache into ours, so that the standard library is not rebuilt.

    This is only for the sandbox, in which nothing can be written through the links.
    """
    for cache in output_lines(scratch, "go", "env", "GOCACHE"):
        for folder in Path(cache).glob("[0-9a-f][0-9a-f]"):
            shutil.copytree(folder, scratch / "GOCACHE" / folder.name, copy_function=os.symlink)
