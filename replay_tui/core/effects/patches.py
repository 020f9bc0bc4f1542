"""Patches as edits: the `*** Begin Patch` form of `apply_patch`, and unified diffs.

Models write both by hand, so nothing is validated: text that is not part of a patch is ignored.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit

_ENVELOPE_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: (.*)")
_HUNK_HEADER = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_QUOTED_PATH = re.compile(r'"(?:[^"\\]|\\.)*"')
_NO_FILE = "/dev/null"


@dataclass
class _Hunk:
    line: int | None = None
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    sign: str = ""

    def add(self, line: str) -> None:
        """Add a line of the patch. An empty one is context whose space was trimmed."""
        self.sign = line[:1] or " "
        for side in self._sides():
            side.append(line[1:] + "\n")

    def drop_last_newline(self) -> None:
        for side in self._sides():
            side[-1] = side[-1].removesuffix("\n")

    def _sides(self) -> list[list[str]]:
        return {" ": [self.old, self.new], "-": [self.old], "+": [self.new]}.get(self.sign, [])


@dataclass
class _File:
    """One file of a patch. `source` is empty if it is created, and `target` if it is deleted."""

    source: str
    target: str
    hunks: list[_Hunk] = field(default_factory=list)

    def edits(self) -> Iterator[Edit]:
        changes = [("".join(hunk.old), "".join(hunk.new), hunk.line) for hunk in self.hunks]
        if not self.source:
            yield Edit(self.target, new="".join(new for _, new, _ in changes), action="create")
        elif not self.target:
            yield Edit(self.source, old="".join(old for old, _, _ in changes), action="delete")
        else:
            if self.source != self.target:
                yield Edit(self.source, action="delete", moved_to=self.target)
            edits = [Edit(self.target, old, new, line=n) for old, new, n in changes if old != new]
            yield from edits or [Edit(self.target)]


def parse_patch(text: str) -> list[Edit]:
    """Parse a patch into one edit for each hunk, with its context in both `old` and `new`.

    A move deletes the old path, and its hunks edit the new one. A file that is named with no
    change to its lines, such as one that is only moved, gets an edit that changes nothing.
    """
    lines = split_lines(text)
    if all(line.endswith("\r") for line in lines[:-1]):
        lines = [line.removesuffix("\r") for line in lines]
    is_envelope = any(_ENVELOPE_FILE.match(line) for line in lines)
    files = _envelope_files(lines) if is_envelope else _unified_files(lines)
    return [edit for file in files for edit in file.edits() if edit.path]


def _envelope_files(lines: list[str]) -> list[_File]:
    files: list[_File] = []
    current = None
    for index, line in enumerate(lines):
        if header := _ENVELOPE_FILE.match(line):
            verb, path = header[1], header[2].strip()
            current = _File("" if verb == "Add" else path, "" if verb == "Delete" else path)
            current.hunks.append(_Hunk())
            files.append(current)
        elif current is None or line.startswith("*** End Patch"):
            current = None
        elif line.startswith("*** Move to: "):
            current.target = line.removeprefix("*** Move to: ").strip()
        elif line.startswith("@@"):
            current.hunks.append(_Hunk())
        elif line[:1] in (" ", "+", "-") or (not line and _goes_on(lines, index)):
            current.hunks[-1].add(line)
    return files


def _goes_on(lines: list[str], blank: int) -> bool:
    """Tell whether an empty line is inside a hunk, not between two files."""
    following = next((line for line in lines[blank : blank + 20] if line), "")
    return following[:1] in (" ", "+", "-") and not following.startswith("--- ")


def _unified_files(lines: list[str]) -> list[_File]:
    files: list[_File] = []
    announced = None
    index = 0
    while index < len(lines):
        line = lines[index]
        if line.startswith("diff --git "):
            announced = _git_file(line.removeprefix("diff --git ").strip())
            files.append(announced)
        elif _names_files(lines, index):
            if announced:
                files.pop()
            announced = None
            files.append(_named_file(_path(line[4:]), _path(lines[index + 1][4:])))
        elif line.startswith("@@") and files:
            announced = None
            hunk, index = _unified_hunk(lines, index)
            files[-1].hunks.append(hunk)
            continue
        elif announced and line.startswith("new file mode"):
            announced.source = ""
        elif announced and line.startswith("deleted file mode"):
            announced.target = ""
        index += 1
    return files


def _names_files(lines: list[str], index: int) -> bool:
    return [line[:4] for line in lines[index : index + 2]] == ["--- ", "+++ "]


def _unified_hunk(lines: list[str], start: int) -> tuple[_Hunk, int]:
    """Read a hunk, and give the index after it. Its counts only decide doubtful lines."""
    header = _HUNK_HEADER.match(lines[start])
    old_count, new_count = (int(header[1] or 1), int(header[3] or 1)) if header else (0, 0)
    hunk = _Hunk(line=int(header[2]) or None if header else None)
    for index in range(start + 1, len(lines)):
        line = lines[index]
        is_short = len(hunk.old) < old_count or len(hunk.new) < new_count
        if line.startswith("\\"):
            hunk.drop_last_newline()
            continue
        if _names_files(lines, index):
            belongs = is_short and not "".join(lines[index + 2 : index + 3]).startswith("@@")
        elif not line:
            belongs = is_short or (not header and _goes_on(lines, index))
        else:
            # `git format-patch` ends with a line of "-- ".
            belongs = line[0] in " +-" and (is_short or line != "-- ")
        if not belongs:
            return hunk, index
        hunk.add(line)
    return hunk, len(lines)


def _git_file(names: str) -> _File:
    source, separator, target = names.partition(' "b/' if names.endswith('"') else " b/")
    if not separator:
        source, _, target = names.partition(" ")
    return _named_file(_path(source), _path(separator.strip() + target))


def _named_file(source: str, target: str) -> _File:
    if source[:2] in ("a/", "") and target[:2] in ("b/", ""):
        return _File(source[2:], target[2:])
    # Without git's prefixes, two names are a file and its backup rather than a move.
    return _File(source and (target or source), target)


def _path(name: str) -> str:
    """Read a file's name from a header, without the time after it and without git's quoting."""
    name = name.split("\t")[0].strip()
    if _QUOTED_PATH.fullmatch(name):
        escaped = name[1:-1].encode("utf-8", "replace")
        name = re.sub(rb"\\([0-3][0-7]{2}|.)", _unescaped, escaped).decode("utf-8", "replace")
    return "" if name == _NO_FILE else name


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if len(code) == 3 else {b"t": b"\t", b"n": b"\n"}.get(code, code)
