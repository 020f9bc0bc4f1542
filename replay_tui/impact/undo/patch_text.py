"""Writing the difference between files and their new contents as a patch for `git apply`."""

import difflib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from replay_tui.core.base.text import split_lines
from replay_tui.core.repository.working_tree import read_working_file


def patch_text(root: Path, changed: Mapping[str, str | None], prefix: str) -> str:
    """Write the patch. Git takes its paths from the repository root, so they get `prefix`."""
    return "".join(
        line
        for path, wanted in changed.items()
        if (now := read_working_file(root, path)) != wanted
        for line in _diff(prefix + path, now, wanted, os.access(root / path, os.X_OK))
    )


def _diff(path: str, now: str | None, wanted: str | None, is_program: bool) -> Iterator[str]:
    old, new = (split_lines(text or "", keep_ends=True) for text in (now, wanted))
    source, target = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {source} {target}\n"
    if now is None or wanted is None:
        mode = "100755" if is_program else "100644"
        yield f"new file mode {mode}\n" if now is None else f"deleted file mode {mode}\n"
    names = "/dev/null" if now is None else source, "/dev/null" if wanted is None else target
    for line in difflib.unified_diff(old, new, *names):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _quoted(path: str) -> str:
    """Quote a name as git does."""
    data = path.encode("utf-8", "replace")
    plain = [
        chr(byte) if 32 < byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in data
    ]
    return path if "".join(plain) == path else '"' + "".join(plain) + '"'
