"""Which changes of a weave to take back: those asked for, and the later ones that rest on them."""

from collections.abc import Iterable, Iterator

from replay_tui.impact.undo.weave import Change, Unwound


def still_in_effect(newest_first: list[Unwound]) -> list[Change]:
    """List the own changes, but for those that later work has deleted or written over."""
    changes = [change for each in newest_first for change in each.changes]
    lineage, standing = _lineage(reversed(changes)), set[Change]()
    for change in filter(lineage.__contains__, changes):
        if any(line.removed_by is None or line.removed_by in standing for line in change.anchors):
            standing.add(change)
    return [change for change in changes if change in standing and change.part_of.is_own]


def _lineage(oldest_first: Iterable[Change]) -> set[Change]:
    """Collect the own changes, and the later ones that rewrote lines of these and nothing else."""
    found: set[Change] = set()
    for change in oldest_first:
        writers = {line.added_by for line in change.removed if line.text.strip()}
        if change.part_of.is_own or (change.added and writers and writers <= found):
            found.add(change)
    return found


def with_dependents(changes: Iterable[Change]) -> set[Change]:
    """Add the later changes that rewrote their lines or wrote inside them, and so on."""
    found, waiting = set[Change](), list(changes)
    while waiting:
        if (change := waiting.pop()) not in found:
            found.add(change)
            waiting += _dependents(change)
    return found


def _dependents(change: Change) -> Iterator[Change]:
    removers = {line.removed_by for line in change.added if line.text.strip()}
    # Lines that were only deleted are gone already, and what went with them is to stay gone.
    for later in (*change.inside, *(each for each in removers if each and each.added)):
        edit = later.part_of.edit
        is_one_thought = edit.action == "replace" and not edit.everywhere
        yield from later.part_of.changes if is_one_thought else [later]
