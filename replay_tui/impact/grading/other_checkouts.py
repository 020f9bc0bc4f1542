"""Whether a change has reached another checkout. A file of the same name does not prove it."""

from replay_tui.core.base.paths import is_prose
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.edits import ChangedLines, Edit
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.change_set import ChangeSet
from replay_tui.impact.grading.symbols import definitions, is_compound_name

SAME_CHECKOUT = None
"""Stands for the checkout of the step in question."""


class CheckoutLocator:
    """Tells where other steps worked, relative to one step."""

    def __init__(self, actions: ActionReader, step: Node) -> None:
        self._graph, self._checkouts, self._step = actions.graph, actions.checkouts, step
        self._own_checkouts = self._checkouts.touched_by(step)

    def shares_repository(self, run: str) -> bool:
        """Tell whether a run is about the same repository as the step."""
        checkouts, own = self._checkouts, self._step.run
        if checkouts.is_elsewhere(own):
            return checkouts.of(run) == checkouts.of(own)
        return not checkouts.is_elsewhere(run)

    def checkout_of(self, other: Node) -> str | None:
        """Give another step's checkout, or `SAME_CHECKOUT`. A step from `add` is in every one."""
        checkout = self._checkouts.of(other.run)
        if checkout in self._own_checkouts or not self._own_checkouts.isdisjoint(
            self._checkouts.touched_by(other)
        ):
            return SAME_CHECKOUT
        is_imported = all(run_fact(self._graph, s.run, "format") for s in (self._step, other))
        return checkout if is_imported else SAME_CHECKOUT


def shows_change(action: Action, change_set: ChangeSet) -> bool:
    """Tell whether an action saw a changed line or a created file, or used a new name."""
    for effect in action.effects:
        if effect.edit and _edit_shows_change(effect.edit, change_set):
            return True
        for path in effect.paths if effect.verb == "read" else ():
            if path in change_set.created or change_set.is_shown_in(action.output, path):
                return True
    return False


def _edit_shows_change(edit: Edit, change_set: ChangeSet) -> bool:
    if edit.old and edit.path in change_set.created:
        return True
    if change_set.is_shown_in(edit.before or edit.old, edit.path):
        return True
    added = [] if is_prose(edit.path) else ChangedLines.of(edit).added
    own = definitions(edit.path, added)
    return any(
        is_compound_name(name) and name not in own and change_set.is_new_name(name)
        for name, _, _ in change_set.symbols_in(added)
    )
