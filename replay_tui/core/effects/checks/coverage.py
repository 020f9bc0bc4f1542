"""Which files a check goes over, as far as its command line tells."""

import posixpath
import re
from typing import Literal

from replay_tui.core.base.paths import is_absolute, is_prose, is_within
from replay_tui.core.effects.effects import Effect

_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Test\.\w+$")
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|package\.json|go\.mod"
    r"|Cargo\.toml|Gemfile)$"
)
_SETTINGS = (".toml", ".yml", ".yaml", ".json", ".cfg", ".ini", ".mod")


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def needs_check(path: str) -> bool:
    return not is_prose(path) or is_manifest(path)


def coverage(effect: Effect, path: str) -> Literal["likely", "unknown"] | None:
    """Grade how surely a check goes over a file. Tests and builds also reach what they import."""
    if path in effect.paths:
        return "likely"
    is_its_kind = not effect.suffixes or path.endswith((*effect.suffixes, *_SETTINGS))
    is_checked = needs_check(path) or effect.program == "prettier"
    if not is_its_kind or not is_checked or is_absolute(path):
        return None
    if any(is_within(path, place) for place in effect.paths):
        return "likely"
    if effect.verb in ("lint", "format") or is_test(path):
        return None
    stem = posixpath.splitext(posixpath.basename(path))[0].strip("_")
    is_its_test = any(
        place in ("test", "tests", "spec")
        or f"_{stem}_" in re.sub(r"\W", "_", f"_{posixpath.basename(place)}_")
        for place in effect.paths
    )
    return "likely" if is_its_test else "unknown"
