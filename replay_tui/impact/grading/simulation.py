"""One file, played through its later edits twice: as it was, and without the target's edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.merge import three_way_merge
from replay_tui.core.model.opcodes import opcodes

# Two texts that share less than this are not known to be the same place in the file.
_LEAST_OVERLAP = 12


@dataclass(frozen=True)
class Region:
    """One stretch of the file, as it was played and as it would be without the target."""

    played: str
    without: str


class Simulation:
    """Plays a file's later edits with and without the target's, to find those that break.

    Where the transcript holds the whole file there is one region, which is all of it.
    Where it does not, the regions are the target's own texts, and they grow by the context that
    later edits quote around them.
    """

    def __init__(self, edits: Sequence[Edit]) -> None:
        """Start from the target's edits to this file."""
        self._is_whole = False
        self.regions: list[Region] = []
        for edit in edits:
            self._leave_out(edit)

    @property
    def holds_change(self) -> bool:
        """Tell whether the file still differs from what it would be without the target."""
        return any(region.played != region.without for region in self.regions)

    def _leave_out(self, edit: Edit) -> None:
        """Apply one of the target's edits to the played side only."""
        if not self.regions and (edit.before is not None or edit.action != "replace"):
            before = edit.old if edit.before is None else edit.before
            self._is_whole, self.regions = True, [Region(before, before)]
        if self._is_whole or any(_grown(region, edit.old) for region in self.regions):
            self.regions = [
                _after(_grown(p, edit.old) or p, edit, breaks=True) for p in self.regions
            ]
        elif edit.old != edit.new:
            self.regions.append(Region(edit.new, edit.old))

    def play(self, edits: Sequence[Edit]) -> Edit | None:
        """Play one later step's edits to the file, and give the first that breaks, if any does."""
        if edits[0].before is not None:
            self._catch_up(edits[0].before)
        start = self.regions
        broken = [edit for edit in edits if self._play_and_tell_if_broken(edit)]
        if broken and self._is_whole:
            # A tool makes all of a step's edits or none.
            self.regions = [replace(self.regions[0], without=start[0].without)]
        return broken[0] if broken else None

    def _play_and_tell_if_broken(self, edit: Edit) -> bool:
        if edit.action != "replace":
            self._is_whole, self.regions = True, [Region(edit.new, edit.new)]
            return False
        if not edit.old:
            if self._is_whole:
                self._catch_up(edit.applied_to(self.regions[0].played) or "")
            return False
        if self._is_whole and edit.old not in self.regions[0].played:
            # Something unrecorded has changed the file, so only the target's part is still known.
            self._is_whole, self.regions = False, _differences(self.regions[0])
        grown = [_grown(region, edit.old) for region in self.regions]
        breaks = any(region and edit.old not in region.without for region in grown)
        self.regions = [
            _after(wider, edit, breaks) if wider else region
            for region, wider in zip(self.regions, grown, strict=True)
        ]
        return breaks

    def _catch_up(self, content: str) -> None:
        """Take the file to be `content` now, since a formatter or a person may have changed it."""
        if self._is_whole and content == self.regions[0].played:
            return
        without = content
        for region in self.regions:
            without = three_way_merge(region.played, region.without, without).text
        self._is_whole, self.regions = True, [Region(content, without)]


def _differences(whole: Region) -> list[Region]:
    """Cut a whole file down to the parts in which its two sides differ."""
    played, without = (split_lines(text, keep_ends=True) for text in (whole.played, whole.without))
    return [
        Region("".join(played[start:end]), "".join(without[other_start:other_end]))
        for tag, start, end, other_start, other_end in opcodes(played, without)
        if tag != "equal" and start < end
    ]


def _after(region: Region, edit: Edit, breaks: bool) -> Region:
    """Apply an edit to both sides of a region or, if it `breaks`, to the played side only."""
    played, without = (edit.applied_to(text) for text in (region.played, region.without))
    return Region(
        region.played if played is None else played,
        region.without if breaks or without is None else without,
    )


def _grown(region: Region, old: str) -> Region | None:
    """Add to a region the context that `old` quotes, or give None if the two do not overlap."""
    text = region.played
    if old and old in text:
        return region
    if len(text.strip()) >= _LEAST_OVERLAP // 2 and text in old:
        head, _, tail = old.partition(text)
    elif size := _overlap(text, old):
        head, tail = "", old[size:]
    elif size := _overlap(old, text):
        head, tail = old[:-size], ""
    else:
        return None
    return Region(head + text + tail, head + region.without + tail)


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
