"""The languages whose names are found by parsing."""

from posixpath import splitext

from replay_tui.impact.names.languages.go import Go
from replay_tui.impact.names.languages.java import Java
from replay_tui.impact.names.languages.javascript import JavaScript, Tsx, TypeScript
from replay_tui.impact.names.languages.language import Language
from replay_tui.impact.names.languages.python import Python
from replay_tui.impact.names.languages.rust import Rust

LANGUAGES = (Go(), Java(), JavaScript(), Python(), Rust(), Tsx(), TypeScript())
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(splitext(path)[1])


def related_suffixes(language: Language) -> list[str]:
    """List the endings of the files that can use a name of this language."""
    return [suffix for suffix, other in _BY_SUFFIX.items() if other.family == language.family]
