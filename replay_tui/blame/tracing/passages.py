"""Passages: the lines that a step left in a file, with those around them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from replay_tui.blame.ranges import contiguous_ranges
from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, SHORTEST_PART, keys_of
from replay_tui.blame.tracing.target import Target
from replay_tui.core.base.redaction import MARK
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.opcodes import opcodes

_CONTEXT_LINES = 12
# Context is cut out by characters first, so that a large file is not split into lines.
_CONTEXT_CHARACTERS = 200 * _CONTEXT_LINES


class Role(Enum):
    """What a step did to one line of its passage."""

    KEPT = auto()
    ADDED = auto()
    PERHAPS_ADDED = auto()
    """The step may only have kept it, as when it overwrote a file that was not recorded."""
    REARRANGED = auto()
    """The step moved it, or changed only its white space."""


WRITTEN = (Role.ADDED, Role.PERHAPS_ADDED)


@dataclass(frozen=True, eq=False)
class Passage:
    """Consecutive lines of a file as one edit left them, each with its role."""

    step: Node
    path: str
    lines: list[str]
    roles: list[Role]
    before: Sequence[str] = ()
    """What stood in the place of `lines`, as far as that is known."""
    removed: Collection[int] = ()
    """The indexes in `before` of the lines that the step took out."""

    @cached_property
    def line_keys(self) -> list[str]:
        return keys_of("\n".join(self.lines))

    @cached_property
    def line_of_row(self) -> list[int]:
        return [index for index, key in enumerate(self.line_keys) if key]

    @cached_property
    def row_keys(self) -> list[str]:
        return [self.line_keys[index] for index in self.line_of_row]

    @cached_property
    def row_roles(self) -> list[Role]:
        return [self.roles[index] for index in self.line_of_row]

    def removal(self) -> "Passage":
        """Give the passage of the reverse edit, in which the removed lines have the role ADDED."""
        roles = [Role.ADDED if i in self.removed else Role.KEPT for i in range(len(self.before))]
        return Passage(self.step, self.path, list(self.before), roles)


def passages_of(step: Node, edit: Edit, target: Target) -> Iterator[Passage]:
    """Give what an edit wrote: one passage, or one for each place if it changed several."""
    if edit.action == "replace" and edit.old and edit.old in (edit.before or ""):
        yield from _in_known_file(step, edit, edit.before or "")
    elif edit.action == "replace":
        yield from _in_unknown_file(step, edit, target)
    elif edit.action != "delete":
        is_known = edit.action == "create" or edit.before is not None
        role = Role.ADDED if is_known else Role.PERHAPS_ADDED
        yield _passage(step, edit, edit.before or "", edit.new, role)


def passage_of_script(step: Node, path: str, script: str) -> Passage:
    """Make a passage of a script that writes a file. Any of its lines may have gone into it."""
    lines = script_lines(script)
    return Passage(step, path, lines, [Role.PERHAPS_ADDED] * len(lines))


def script_lines(script: str) -> list[str]:
    """Split a script into lines, and also where a string of many lines begins or ends."""
    return split_lines(re.sub("\"\"\"|'''|`", "\n", script))


def _in_known_file(step: Node, edit: Edit, content: str) -> Iterator[Passage]:
    for start, end in _whole_lines_with(edit.old, content, edit.everywhere):
        old = content[start:end]
        new = old.replace(edit.old, edit.new, -1 if edit.everywhere else 1)
        above = split_lines(content[max(start - _CONTEXT_CHARACTERS, 0) : start])
        below = split_lines(content[end : end + _CONTEXT_CHARACTERS])
        around = above[-_CONTEXT_LINES:], below[:_CONTEXT_LINES]
        yield _passage(step, edit, old, new, Role.ADDED, around)


def _in_unknown_file(step: Node, edit: Edit, target: Target) -> Iterator[Passage]:
    """Give the passages of a replacement, which may begin and end in the middle of a line.

    The rest of those lines is taken from the target, if the new text is still there.
    """
    spans = list(_whole_lines_with(edit.new, target.text, everywhere=True)) if edit.new else []
    if edit.everywhere:
        spans = _first_committed(spans, step, target)
    elif len(spans) != 1 or len(edit.new.strip()) < SHORTEST_PART:
        spans = []
    for start, end in spans:
        new = target.text[start:end]
        is_sure = new.strip() == edit.new.strip() or "\n" in edit.new.strip()
        old = new.replace(edit.new, edit.old)
        yield _passage(step, edit, old, new, Role.ADDED if is_sure else Role.PERHAPS_ADDED)
    if not spans:
        yield _passage(step, edit, edit.old, edit.new, Role.ADDED)


def _first_committed(
    spans: list[tuple[int, int]], step: Node, target: Target
) -> list[tuple[int, int]]:
    """Keep the places in the first commit after a step. Those in later commits are not its own."""
    lines = {span: target.text.count("\n", 0, span[0]) for span in spans}
    times = {span: target.deadlines[i] for span, i in lines.items() if target.allows(step, i)}
    first = min(filter(None, times.values()), default=None)
    return [span for span, time in times.items() if time == first]


def _whole_lines_with(part: str, text: str, everywhere: bool) -> Iterator[tuple[int, int]]:
    """Find a part of a text, and give the start and end offsets of the whole lines around it."""
    end = 0
    while (position := text.find(part, end)) >= 0:
        start = text.rfind("\n", 0, position) + 1
        end = text.find("\n", position + len(part) - 1) + 1 or len(text)
        yield start, end
        if not everywhere:
            return


def _passage(
    step: Node,
    edit: Edit,
    old_text: str,
    new_text: str,
    role: Role,
    around: tuple[list[str], list[str]] = ([], []),
) -> Passage:
    old, new = (split_lines(text.replace("\r\n", "\n")) for text in (old_text, new_text))
    roles, removed = _compare(old, new)
    roles = [role if each is Role.ADDED else each for each in roles]
    if edit.action == "replace" and MARK in edit.new:
        # An old secret and a new one look the same, once both are replaced.
        roles = [
            Role.PERHAPS_ADDED if MARK in line and each is Role.KEPT else each
            for line, each in zip(new, roles, strict=True)
        ]
    above, below = around
    roles = [Role.KEPT] * len(above) + roles + [Role.KEPT] * len(below)
    return Passage(
        step,
        edit.path,
        above + new + below,
        roles,
        above + old + below,
        {len(above) + index for index in removed},
    )


def _compare(old: list[str], new: list[str]) -> tuple[list[Role], list[int]]:
    """Tell which new lines were kept, rearranged or added, and which old ones were taken out."""
    roles = [Role.ADDED] * len(new)
    gone: dict[str, list[int]] = defaultdict(list)
    for tag, start, end, new_start, new_end in opcodes(old, new):
        if tag == "equal":
            roles[new_start:new_end] = [Role.KEPT] * (new_end - new_start)
        else:
            for index in range(start, end):
                gone[_without_spaces(old[index])].append(index)
    bare = list(map(_without_spaces, new)) if gone else []

    def rearrange(indexes: Iterable[int]) -> None:
        for index in indexes:
            if roles[index] is Role.ADDED and gone[bare[index]]:
                gone[bare[index]].pop()
                roles[index] = Role.REARRANGED

    rearrange(index for index, text in enumerate(bare) if len(text) >= DISTINCTIVE_SIZE)
    # A short line could be any, so it counts as rearranged only where no new line is beside it.
    for short in contiguous_ranges(
        [index for index, text in enumerate(bare) if len(text) < DISTINCTIVE_SIZE]
    ):
        neighbours = (short.start - 1, short.stop)
        if not any(roles[i] is Role.ADDED for i in neighbours if 0 <= i < len(roles)):
            rearrange(short)
    return roles, [index for indexes in gone.values() for index in indexes]


def _without_spaces(line: str) -> str:
    return "".join(line.split())
