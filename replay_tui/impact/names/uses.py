"""The names that edits define or change, and the lines of today's code that use them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from replay_tui.core.base.paths import is_prose
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import diff_lines
from replay_tui.impact.grading import symbols
from replay_tui.impact.names.codebase import Codebase
from replay_tui.impact.names.languages import language_of, related_suffixes
from replay_tui.impact.names.references import References, is_default_export
from replay_tui.impact.names.source_file import Definition, SourceFile


class Name(NamedTuple):
    """A definition, and the file in which it stands or stood."""

    path: str
    definition: Definition


class NameUse(NamedTuple):
    path: str
    line: int
    name: str
    is_guess: bool


def names_at(codebase: Codebase, path: str, text: str, numbers: Iterable[int]) -> list[Name]:
    """List the definitions that some lines of a version of a file are part of."""
    if language := language_of(path):
        found = SourceFile(path, text, language, codebase.read).definitions_at(numbers)
    else:
        lines = split_lines(text)
        found = list(map(Definition, symbols.definitions(path, (lines[n - 1] for n in numbers))))
    return [Name(path, definition) for definition in found]


def names_changed(codebase: Codebase, path: str, before: str, after: str) -> list[Name]:
    """List the definitions that differ between two versions of a file: new, changed or removed."""
    diff = diff_lines(split_lines(before), split_lines(after), margin=0)
    names: list[Name] = []
    for sign, text in (("+", after), ("-", before)):
        if numbers := [line.number for line in diff if line.sign == sign and line.number]:
            names += names_at(codebase, path, text, numbers)
    return list(dict.fromkeys(names))


def is_defined(codebase: Codebase, name: Name) -> bool:
    if file := codebase.parsed(name.path):
        return name.definition in file.definitions_of(name.definition.name)
    lines = split_lines(codebase.read(name.path) or "")
    return name.definition.name in symbols.definitions(name.path, lines)


def uses_of(codebase: Codebase, names: Iterable[Name]) -> list[NameUse]:
    """Find every line that uses one of the names, whether or not it is still defined."""
    by_path: dict[str, list[Definition]] = defaultdict(list)
    for path, definition in dict.fromkeys(names):
        by_path[path].append(definition)
    found = (use for path, own in by_path.items() for use in _uses_from(codebase, path, own))
    # A line that is a sure use of a name is not also listed as a guess.
    return list({use[:3]: use for use in sorted(found, reverse=True)}.values())[::-1]


def _uses_from(codebase: Codebase, path: str, definitions: list[Definition]) -> Iterator[NameUse]:
    language = language_of(path)
    if language is None:
        yield from _guessed_uses(codebase, path, {each.name for each in definitions})
        return
    home = codebase.parsed(path) or SourceFile(path, "", language, codebase.read)
    words = {each: _words_for(home, each) for each in definitions}
    paths = codebase.holding(set[str]().union(*words.values()), related_suffixes(language))
    for definition, own in words.items():
        # Parsing is slow, and many files hold a name only as a part of a longer one.
        holders = [p for p in paths if any(_has_word(codebase.read(p) or "", w) for w in own)]
        for found in References(codebase, home, definition, holders):
            yield NameUse(found.path, found.line, definition.name, found.is_guess)


def _words_for(home: SourceFile, definition: Definition) -> set[str]:
    """Give the words of which a file must hold one to use a definition."""
    is_renamable = not definition.owner and is_default_export(home, definition.name)
    return {definition.name, home.module[-1]} if is_renamable else {definition.name}


def _has_word(text: str, word: str) -> bool:
    # With the word first, the search can skip ahead to it.
    return bool(re.search(rf"{re.escape(word)}(?<!\w.{{{len(word)}}})(?!\w)", text))


def _guessed_uses(codebase: Codebase, home: str, names: set[str]) -> Iterator[NameUse]:
    """Find uses by the look of a line, in a language that is not parsed."""
    for path in codebase.holding(names):
        if is_prose(path) or language_of(path):
            continue
        for number, line in enumerate(split_lines(codebase.read(path) or ""), start=1):
            defined = symbols.definitions(path, [line]) if path == home else {}
            used = set(symbols.mentions(line, names)).difference(defined)
            yield from (NameUse(path, number, name, True) for name in used)
