"""What the agent may read and write. Names are compared without case, as some file systems do."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from pathspec import GitIgnoreSpec

from replay_tui.core.base.paths import is_absolute
from replay_tui.rescue.settings import DEFAULT_FILE, Settings


class Refused(Exception):
    """A tool did nothing. The model is told why, and can try another way."""


def _spec(*patterns: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)


_SECRETS = _spec(
    *(".env", ".env.*", "!.env.example", "*.env", ".envrc", "secrets/", "secrets.*", "!secrets.py"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ed25519*", "id_ecdsa*", "credentials"),
    *("credentials.json", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".aws/", ".ssh/"),
)
_INTERNAL = _spec(".git", ".nooa")
_STEERS_THE_RESCUE = _spec(DEFAULT_FILE, "nova.config.yaml", ".gitattributes", ".gitmodules")
_TESTS = _spec(
    *("test_*.py", "*_test.py", "tests.py", "tests/", "test/", "conftest.py"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"),
    # Python or pytest would load these by itself, and they could change what a test reports.
    *("sitecustomize*", "usercustomize*", "*.pth", "pytest.py", "pytest/", "_pytest/", "pluggy*"),
    *("*.dist-info/", "*.egg-info/", "replay_tui_reporter*", "unittest.py", "unittest/"),
)


def is_secret(path: str) -> bool:
    return _SECRETS.match_file(path.lower())


class Guards:
    """Refuses the reads and writes that the agent may not make."""

    def __init__(
        self, folder: Path, prefix: str, settings: Settings, also_blocked: Iterable[str]
    ) -> None:
        """Guard `folder`, to which `prefix` leads from the top of the repository."""
        self._folder, self._prefix, self._settings = folder.resolve(), prefix, settings
        self._blocked = _spec(*settings.blocked_paths, *(f"/{path}" for path in also_blocked))
        self.with_doctests: set[str] = set()
        """The modules that have doctests. Their code may change, but not their doctests."""
        self.test_files: set[str] = set()
        """The files in which tests were found, whatever their names."""

    def readable(self, name: str) -> str:
        """Refuse a file that may not be read, or give its path in the project, links resolved."""
        if not name.strip() or "\0" in name or "\\" in name or is_absolute(name):
            raise Refused(f"{name!r} is not a path from the project root, such as src/app.py.")
        file = (self._folder / name).resolve()
        if not file.is_relative_to(self._folder):
            raise Refused(f"{name} is outside the working tree.")
        path = file.relative_to(self._folder).as_posix()
        for each in (posixpath.normpath(name), path):
            if is_secret(each) or _INTERNAL.match_file(each.lower()):
                raise Refused(
                    f"{name} is off limits: it holds secrets or the repository's own state."
                )
        return path

    def writable(self, name: str) -> str:
        """Refuse a file that may not be written, or give its path as `readable` does."""
        path = self.readable(name)
        for each in (posixpath.normpath(name).lower(), path.lower()):
            if self.is_blocked(each) or _STEERS_THE_RESCUE.match_file(each):
                raise Refused(f"{name} is a blocked path, and cannot be written.")
        if self.is_protected_test(path):
            raise Refused(
                f"{name} belongs to the tests, which are read-only. Repair the code instead."
            )
        return path

    def is_blocked(self, path: str) -> bool:
        """Tell whether a path is blocked, by a pattern from this folder or the repository's top."""
        return any(self._blocked.match_file(each.lower()) for each in (path, self._prefix + path))

    def is_protected_test(self, path: str) -> bool:
        is_test = path in self.test_files or _TESTS.match_file(path.lower())
        return is_test and not self._settings.allow_test_edits

    def check_content(self, path: str, before: str | None, after: str | None) -> None:
        """Refuse a change to pytest's settings or a doctest, in an otherwise writable file."""
        if self._settings.allow_test_edits:
            return
        if path in self.with_doctests and _doctests(before or "") != _doctests(after or ""):
            raise Refused(f"That would change a doctest in {path}, and tests are read-only.")
        old, new = (
            _pytest_settings(posixpath.basename(path).lower(), text or "")
            for text in (before, after)
        )
        if old != new:
            raise Refused(f"That would change pytest's settings in {path}, which are read-only.")

    def check_size(self, files: int, lines: int) -> None:
        for count, name in ((files, "max_affected_files"), (lines, "max_patch_lines")):
            if count > (limit := getattr(self._settings, name)):
                raise Refused(
                    f"The whole change would come to {count}, over the limit: {name} is {limit}."
                )


def _doctests(source: str) -> list[str]:
    quoted = re.finditer(r"""(?s)("{3}|'{3}).*?\1""", source)
    return sorted(string[0] for string in quoted if ">>>" in string[0])


def _pytest_settings(name: str, text: str) -> object:
    try:
        if name == "pyproject.toml":
            return tomllib.loads(text).get("tool", {}).get("pytest")
        if name == "setup.cfg":
            parser = configparser.RawConfigParser()
            parser.read_string(text)
            return {section: dict(parser[section]) for section in parser if "pytest" in section}
    except (ValueError, AttributeError, configparser.Error):
        return text
    return None
