"""One file, played through its later edits twice: as it was, and without the target's edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.merge import three_way_merge
from replay_tui.core.model.opcodes import opcodes

EditOutcome = Literal["breaks", "applies", "unplaced"]
# Two texts that share less than this are not known to be the same place in the file.
_LEAST_OVERLAP = 12


@dataclass(frozen=True)
class Passage:
    """One stretch of the file, as it was played and as it would be without the target."""

    played: str
    without: str


class Simulation:
    """Plays a file's later edits with and without the target's, to find those that break.

    Where the transcript holds the whole file there is one passage, which is all of it.
    Where it does not, the passages are the target's own texts, and they grow by the context that
    later edits quote around them.
    """

    def __init__(self, edits: Sequence[Edit]) -> None:
        """Start from the target's edits to this file."""
        self.is_whole = False
        self.passages: list[Passage] = []
        for edit in edits:
            self._leave_out(edit)

    @property
    def holds_change(self) -> bool:
        """Tell whether the file still differs from what it would be without the target."""
        return any(passage.played != passage.without for passage in self.passages)

    def _leave_out(self, edit: Edit) -> None:
        if not self.passages and (edit.before is not None or edit.action != "replace"):
            before = edit.old if edit.before is None else edit.before
            self.is_whole, self.passages = True, [Passage(before, before)]
        if self.is_whole or any(_grown(passage, edit.old) for passage in self.passages):
            self.passages = [
                _after(_grown(p, edit.old) or p, edit, breaks=True) for p in self.passages
            ]
        elif edit.old != edit.new:
            self.passages.append(Passage(edit.new, edit.old))

    def take(self, edits: Sequence[Edit]) -> tuple[EditOutcome, Edit | None]:
        """Play one later step's edits to the file. If one of them breaks, that one is given too."""
        if edits[0].before is not None:
            self.catch_up(edits[0].before)
        start, outcomes = self.passages, []
        for edit in edits:
            outcomes.append(self._take(edit))
        if "breaks" not in outcomes:
            return "unplaced" if "unplaced" in outcomes else "applies", None
        if self.is_whole:
            # A tool makes all of a step's edits or none.
            self.passages = [replace(self.passages[0], without=start[0].without)]
        return "breaks", edits[outcomes.index("breaks")]

    def _take(self, edit: Edit) -> EditOutcome:
        if edit.action != "replace":
            self.is_whole, self.passages = True, [Passage(edit.new, edit.new)]
            return "applies"
        if not edit.old:
            return self._insert(edit)
        if self.is_whole and edit.old not in self.passages[0].played:
            # Something unrecorded has changed the file. What is known of it now is the difference.
            self.is_whole, self.passages = False, differences(self.passages[0])
        grown = [_grown(passage, edit.old) for passage in self.passages]
        breaks = any(passage and edit.old not in passage.without for passage in grown)
        self.passages = [
            _after(wider, edit, breaks) if wider else passage
            for passage, wider in zip(self.passages, grown, strict=True)
        ]
        return "breaks" if breaks else "applies" if any(grown) else "unplaced"

    def _insert(self, edit: Edit) -> EditOutcome:
        if self.is_whole:
            self.catch_up(edit.applied_to(self.passages[0].played) or "")
        return "applies" if self.is_whole else "unplaced"

    def catch_up(self, content: str) -> None:
        """Take the file to be `content` now, since a formatter or a person may have changed it."""
        if self.is_whole and content == self.passages[0].played:
            return
        without = content
        for passage in self.passages:
            without = three_way_merge(passage.played, passage.without, without).text
        self.is_whole, self.passages = True, [Passage(content, without)]


def differences(whole: Passage) -> list[Passage]:
    played, without = (split_lines(text, keep_ends=True) for text in (whole.played, whole.without))
    return [
        Passage("".join(played[start:end]), "".join(without[other_start:other_end]))
        for tag, start, end, other_start, other_end in opcodes(played, without)
        if tag != "equal" and start < end
    ]


def _after(passage: Passage, edit: Edit, breaks: bool) -> Passage:
    played, without = (edit.applied_to(text) for text in (passage.played, passage.without))
    return Passage(
        passage.played if played is None else played,
        passage.without if breaks or without is None else without,
    )


def _grown(passage: Passage, old: str) -> Passage | None:
    """Add to a passage the context that `old` quotes, or give None if the two do not overlap."""
    text = passage.played
    if old and old in text:
        return passage
    if len(text.strip()) >= _LEAST_OVERLAP // 2 and text in old:
        head, _, tail = old.partition(text)
    elif size := _overlap(text, old):
        head, tail = "", old[size:]
    elif size := _overlap(old, text):
        head, tail = old[:-size], ""
    else:
        return None
    return Passage(head + text + tail, head + passage.without + tail)


def _overlap(first: str, second: str) -> int:
    """Measure the longest end of `first` with which `second` starts."""
    opening = second[:_LEAST_OVERLAP]
    start = first.find(opening) if opening else -1
    while start >= 0:
        if (
            second.startswith(first[start:])
            and len("".join(first[start:].split())) >= _LEAST_OVERLAP
        ):
            return len(first) - start
        start = first.find(opening, start + 1)
    return 0
