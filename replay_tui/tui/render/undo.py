"""What the explorer says of a patch that undoes something."""

from collections.abc import Iterator

from replay_tui.api.results.impact import Undo
from replay_tui.api.text import count_of, one_line, printable


def can_be_copied(undo: Undo) -> bool:
    """Tell whether there is a patch, and it holds nothing that could steer a terminal."""
    return bool(undo.patch) and printable(undo.patch) == undo.patch


def patch_notice(undo: Undo) -> str:
    return "\n".join(_sentences(undo))


def _sentences(undo: Undo) -> Iterator[str]:
    if can_be_copied(undo):
        later = f", with {count_of(len(undo.dependents), 'later edit')}" if undo.dependents else ""
        steps = count_of(len(undo.steps) - len(undo.dependents), "step")
        yield f"Copied a patch for git apply that undoes {steps}{later}."
    elif undo.patch:
        yield "The patch has control characters, so it is not copied. Use impact --patch."
    for path, why in list(undo.conflicts.items())[:1]:
        yield f"The change cannot be undone in {one_line(path)}: {why}."
    if len(undo.conflicts) > 1:
        yield f"Nor in {count_of(len(undo.conflicts) - 1, 'other file')}."
    if undo.still_used:
        names = ", ".join(dict.fromkeys(use.name for use in undo.still_used))
        lines = count_of(len({(use.path, use.line) for use in undo.still_used}), "line")
        yield f"It removes {one_line(names, 100)}, still used in {lines}."
    if undo.skipped:
        yield f"It skips something in {count_of(len(undo.skipped), 'file')}: see impact --patch."
