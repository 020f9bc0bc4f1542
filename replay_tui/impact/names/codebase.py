"""The project's code as it is in the working tree: searched by text, and parsed on demand."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from replay_tui.core.base.limits import BLAMED_BYTES
from replay_tui.core.repository.git import GitFailed, git
from replay_tui.core.repository.working_tree import files_under, read_working_file
from replay_tui.impact.names.languages import language_of
from replay_tui.impact.names.source_file import SourceFile

_NONE_FOUND = 1
_NOT_OURS = ("node_modules", "vendor", "target", "venv", "__pycache__")


class Codebase:
    """Reads the working tree's files. `changed` overrides some, with None for a deleted one."""

    def __init__(self, root: Path, changed: Mapping[str, str | None] | None = None) -> None:
        self._root, self._changed = root, changed or {}
        self.read, self.parsed = cache(self._read), cache(self._parsed)

    def holding(self, texts: Collection[str], suffixes: Collection[str] = ("",)) -> list[str]:
        """List the files with these endings that hold any of the texts, and are not ignored."""
        if not texts:
            return []
        try:
            paths = self._searched_by_git(texts, suffixes)
        except GitFailed as error:
            paths = [] if error.status == _NONE_FOUND else list(files_under(self._root, _NOT_OURS))
        return [
            path
            for path in sorted({*paths, *self._changed})
            if path.endswith(tuple(suffixes)) and self._holds(path, texts)
        ]

    def _searched_by_git(self, texts: Collection[str], suffixes: Collection[str]) -> list[str]:
        options = ("--files-with-matches", "--fixed-strings", "-I", "--untracked", "--no-textconv")
        patterns = "".join(f"{text}\n" for text in texts).encode("utf-8", "replace")
        files = ("--", *(f"*{suffix}" for suffix in suffixes), ":(exclude,glob)**/.nooa/**")
        search = ("grep", "-z", *options, "--no-full-name", "--no-color", "-f", "-", *files)
        return git(self._root, *search, stdin=patterns, offline=True).split("\0")[:-1]

    def _holds(self, path: str, texts: Collection[str]) -> bool:
        content = self.read(path)
        return content is not None and any(text in content for text in texts)

    def _read(self, path: str) -> str | None:
        """Read a text file, or give None for one that is missing, binary or huge."""
        text = self._changed[path] if path in self._changed else read_working_file(self._root, path)
        return None if text is None or "\0" in text or len(text) > BLAMED_BYTES else text

    def _parsed(self, path: str) -> SourceFile | None:
        language, content = language_of(path), self.read(path)
        return SourceFile(path, content, language, self.read) if language and content else None
