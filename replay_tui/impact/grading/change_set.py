"""What a set of changes has left behind: files, lines, and the names that they define."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from replay_tui.core.base.paths import is_within
from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import ChangedLines, Edit
from replay_tui.impact.grading.symbols import (
    definitions,
    introductions,
    is_compound_name,
    mentions,
    names_in,
)

_SHORTEST_SIGNIFICANT_LINE = 8
# Less text than this, such as `if err != nil {`, may have been written twice by chance.
_LEAST_TEXT_SHOWN = 30
# What `cat -n`, an editor tool, grep or a diff puts before a line of a file.
_PREFIX = re.compile(r"\n(?:[ \t]*+\d++[→\t:| ]|\S{1,2000}?[:-]\d+[:-]|[+<>]|\S{1,2000}\.\w+:)")
_FILE_NAME = re.compile(r"[\w@+./-]*\w\.[A-Za-z]\w{0,7}\b|\b(?:Makefile|Dockerfile)\b")
_STRING_OR_COMMENT = re.compile(r"\"[^\"{]*\"|'[^'{]*'|(?:#|//).*")
_LONGEST_LINE = 2000


class Trace(NamedTuple):
    """Something that the step `source` left in a file, and the line that shows it."""

    source: str
    path: str
    line: str = ""


class Symbol(NamedTuple):
    """A name whose definition was added, changed or removed."""

    trace: Trace
    was_removed: bool


class ChangeSet:
    """Collects what some steps changed, indexed so that lookups stay quick as the set grows."""

    def __init__(self) -> None:
        self.changes: dict[str, list[Trace]] = {}
        """By path, oldest first."""
        self.created: dict[str, Trace] = {}
        self.written: dict[str, Trace] = {}
        """Files that were written whole, and that may or may not have existed."""
        self.unrecorded: dict[str, Trace] = {}
        """Files with a change whose text we do not have."""
        self.symbols: dict[str, Symbol] = {}
        self._names_removed: set[str] = set()
        self._names_in_file: dict[str, dict[str, Trace]] = defaultdict(dict)
        self._lines: dict[str, dict[str, Trace]] = defaultdict(dict)
        self._beside_deletions: dict[str, dict[str, Trace]] = defaultdict(dict)
        self._paths_by_name: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, action: Action) -> None:
        for effect in action.effects:
            if effect.edit:
                self._add_edit(action.node.id, effect.edit)
            elif effect.verb in ("move", "copy") and effect.paths[0] in self.changes:
                self.carry(action.node.id, *effect.paths)
            else:
                for path in effect.changed_paths:
                    self.unrecorded.setdefault(path, self._note(Trace(action.node.id, path)))

    def carry(self, source: str, path: str, target: str) -> None:
        """Note that the step `source` moved or copied the file `path` to `target`."""
        self._note(Trace(source, target))
        self._names_in_file[target] = dict(self._names_in_file[path])
        for by_path in (self.unrecorded, *self._lines.values(), *self._beside_deletions.values()):
            if path in by_path:
                by_path[target] = by_path[path]._replace(path=target)
        for name, (trace, was_removed) in self.symbols.items():
            if trace.path == path:
                self.symbols[name] = Symbol(trace._replace(path=target), was_removed)

    def _note(self, trace: Trace) -> Trace:
        self.changes.setdefault(trace.path, []).append(trace)
        self._paths_by_name[posixpath.basename(trace.path)][trace.path] = None
        return trace

    def _add_edit(self, source: str, edit: Edit) -> None:
        path, changed = edit.path, ChangedLines.of(edit)
        there_before = {line.strip() for line in split_lines(edit.before or edit.old)}
        significant = [
            line
            for line in changed.added
            if _is_significant(line) and line.strip() not in there_before
        ]
        trace = self._note(
            Trace(source, path, next(iter(significant or changed.added or changed.removed), ""))
        )
        if edit.action == "write" and edit.before is None:
            self.written[path] = trace
        if edit.action == "create":
            self.created[path] = trace
        for line in significant:
            self._lines[line.strip()][path] = Trace(source, path, line)
        if not significant:
            # A deletion leaves no line of its own, so it is recognised by the lines around it.
            neighbours = list(filter(_is_significant, changed.added + changed.context))
            for line in neighbours:
                self._beside_deletions[line.strip()][path] = trace
            if not neighbours:
                self.unrecorded.setdefault(path, trace)
        self._add_names(source, edit, changed)

    def _add_names(self, source: str, edit: Edit, changed: ChangedLines) -> None:
        path = edit.path
        # Without the whole file, only an import is sure to bring a new name.
        lines = [line for line in changed.added if edit.before is not None or "import " in line]
        for name, line in introductions(path, lines, edit.before or edit.old).items():
            self._names_in_file[path].setdefault(name, Trace(source, path, line))
            if is_compound_name(name) and not re.search(r"import |:=|^\s*\"| {8}|\t\t", line):
                self.symbols.setdefault(name, Symbol(Trace(source, path, line), False))
        for was_removed, lines in ((True, changed.removed), (False, changed.added)):
            for name, line in definitions(path, lines).items():
                known = self.symbols.get(name)
                if was_removed and known is None:
                    self._names_removed.add(name)
                if known is None or known.trace.source == source or known.was_removed:
                    self.symbols[name] = Symbol(Trace(source, path, line), was_removed)

    def drop(self, path: str) -> None:
        """Forget the changes to a file, since they were thrown away."""
        for table in (self.changes, self.created, self.written, self.unrecorded):
            table.pop(path, None)

    def latest(self, paths: list[str]) -> list[Trace]:
        return [self.changes[path][-1] for path in paths if path in self.changes]

    def paths_within(self, place: str) -> Iterator[str]:
        """Give the changed files that a file, a folder or a pattern covers."""
        if place in self.changes:
            yield place
        elif not posixpath.splitext(place)[1] or "*" in place:
            yield from (path for path in self.changes if is_within(path, place))

    def lines_in(self, text: str, *, as_shown: bool = False) -> Iterator[tuple[Trace, str]]:
        """Find the changed lines that the text holds. `as_shown` is for what a tool printed."""
        tables = (self._lines, self._beside_deletions) if as_shown else (self._lines,)
        lines, forms = split_lines(text), _forms(text, as_shown)
        known = set[str]().union(*(table.keys() & each for table in tables for each in forms))
        if not known:
            return
        for line, *own in zip(lines, *forms, strict=False):
            if known.isdisjoint(own):
                continue
            for form in dict.fromkeys(own):
                for table in tables:
                    traces = table.get(form, {}).values()
                    yield from ((trace, line) for trace in traces if trace.path in self.changes)

    def is_shown_in(self, text: str, path: str) -> bool:
        """Tell whether a file's text holds all the lines added to it, or too many for chance."""
        added = {line for line, paths in self._lines.items() if path in paths}
        shown = added.intersection(chain(*_forms(text, as_shown=True))) if added else set()
        return bool(shown) and (shown == added or sum(map(len, shown)) >= _LEAST_TEXT_SHOWN)

    def is_new_name(self, name: str) -> bool:
        """Tell whether the changes brought in a name, and did not only alter its definition."""
        return name in self.symbols and name not in self._names_removed

    def symbols_in(self, lines: list[str]) -> Iterator[tuple[str, Symbol, str]]:
        """Find the changed names that these lines mention, each with its symbol and the line."""
        if not self.symbols:
            return
        for line in lines:
            for name in mentions(line[:_LONGEST_LINE], self.symbols):
                if self.symbols[name].trace.path in self.changes:
                    yield name, self.symbols[name], line

    def names_of_file_in(self, path: str, lines: list[str]) -> Iterator[tuple[str, Trace, str]]:
        """Find the uses of the names that the changes imported or bound in this file alone."""
        if path not in self.changes or not (known := self._names_in_file.get(path)):
            return
        for line in lines:
            code = _STRING_OR_COMMENT.sub("", line[:_LONGEST_LINE])
            yield from ((name, known[name], line) for name in names_in(code) if name in known)

    def paths_in(self, text: str) -> Iterator[tuple[str, str]]:
        """Find the changed files that a text names, each with the line that does."""
        if not any(name in text for name in self._paths_by_name):
            return
        for name, line in files_named(text):
            for path in self._paths_by_name.get(posixpath.basename(name), ()):
                if path in self.changes and is_same_file(name, path):
                    yield path, line


def files_named(text: str) -> Iterator[tuple[str, str]]:
    """Find what looks like a file's name, and the line that it is on."""
    for line in split_lines(text):
        for word in line[:_LONGEST_LINE].replace("\\", "/").split():
            if len(word) < 300 and ("." in word or "file" in word):
                yield from ((name, line) for name in _FILE_NAME.findall(word))


def is_same_file(name: str, path: str) -> bool:
    """Tell whether a name that a program printed, whole or from any folder, may be this file."""
    name, path = ("/" + re.sub(r"^(?:\.{0,2}/)+", "", each) for each in (name, path))
    return name.endswith(path) or path.endswith(name)


def _forms(text: str, as_shown: bool) -> list[list[str]]:
    """Give a text's lines stripped and, if a tool printed it, again without the tool's prefixes."""
    texts = (text, _PREFIX.sub("\n", f"\n{text}")[1:]) if as_shown else (text,)
    return [list(map(str.strip, each.split("\n"))) for each in texts]


def _is_significant(line: str) -> bool:
    return len(line.strip()) >= _SHORTEST_SIGNIFICANT_LINE and any(map(str.isalpha, line))
