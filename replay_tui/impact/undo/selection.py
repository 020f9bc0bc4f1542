"""Which changes of a weave to undo: those asked for, and the later ones that rest on them."""

from collections.abc import Iterable, Iterator

from replay_tui.impact.undo.weave import WovenEdit, WovenHunk


def still_in_effect(newest_first: list[WovenEdit]) -> list[WovenHunk]:
    """List the own hunks, except those that later work has deleted or written over."""
    changes = [change for each in newest_first for change in each.changes]
    lineage, standing = _lineage(reversed(changes)), set[WovenHunk]()
    for change in filter(lineage.__contains__, changes):
        if any(line.removed_by is None or line.removed_by in standing for line in change.anchors):
            standing.add(change)
    return [change for change in changes if change in standing and change.woven_edit.is_own]


def _lineage(oldest_first: Iterable[WovenHunk]) -> set[WovenHunk]:
    """Collect the own changes, and the later ones that rewrote lines of these and nothing else."""
    found: set[WovenHunk] = set()
    for change in oldest_first:
        writers = {line.added_by for line in change.removed if line.text.strip()}
        if change.woven_edit.is_own or (change.added and writers and writers <= found):
            found.add(change)
    return found


def with_dependents(changes: Iterable[WovenHunk]) -> set[WovenHunk]:
    """Add the later changes that rewrote their lines or wrote inside them, and so on."""
    found, waiting = set[WovenHunk](), list(changes)
    while waiting:
        if (change := waiting.pop()) not in found:
            found.add(change)
            waiting += _dependents(change)
    return found


def _dependents(change: WovenHunk) -> Iterator[WovenHunk]:
    removers = {line.removed_by for line in change.added if line.text.strip()}
    # A later hunk that only deleted these lines is not undone: that would bring others back.
    for later in (*change.inside, *(each for each in removers if each and each.added)):
        edit = later.woven_edit.edit
        # The hunks of one replacement belong together. Those of a rewritten file need not.
        is_one_replacement = edit.action == "replace" and not edit.everywhere
        yield from later.woven_edit.changes if is_one_replacement else [later]
