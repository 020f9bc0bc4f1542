"""One step's influence, followed forward a step at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import islice
from posixpath import basename

from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import Edit
from replay_tui.impact.grading.change_set import ChangeSet, Trace
from replay_tui.impact.grading.dependencies import because, dependencies_on
from replay_tui.impact.grading.escape_tracker import EscapeTracker
from replay_tui.impact.grading.grades import Reason, worst_first
from replay_tui.impact.grading.observations import Observations
from replay_tui.impact.grading.other_checkouts import SAME_CHECKOUT, shows_change
from replay_tui.impact.grading.simulation import Simulation

_MOST_REASONS = 3
# Reasons are many only when they repeat, as for one test run over a hundred files.
_MOST_CONSIDERED = 200


def edits_by_path(action: Action) -> dict[str, list[Edit]]:
    by_path: dict[str, list[Edit]] = {}
    for edit in action.edits:
        by_path.setdefault(edit.path, []).append(edit)
    return by_path


def _depends(reasons: Iterable[Reason]) -> bool:
    return any(reason.grade in ("breaks", "likely") for reason in reasons)


class Propagation:
    """Grades the steps after a target. One that depends on it and changes something passes it on.

    In later runs, only the steps that rest on the target directly pass it on. Otherwise it would
    reach all later work.

    Each checkout stages, commits and discards on its own. A run in another checkout may be on any
    branch, so it is graded only from its first step that shows the target's own change.
    """

    def __init__(self, target: Action, known_before: Iterable[str]) -> None:
        """Start at `target`. `known_before` are its files that an earlier step shows to exist."""
        self.target = target
        self._observations = Observations()
        self.change_set = ChangeSet()
        """The changes of the target and of every step that depends on it."""
        self._escapes: dict[str | None, EscapeTracker] = defaultdict(EscapeTracker)
        self.own_changes = ChangeSet()
        """The target's changes alone."""
        self.own_changes.add(target)
        self.direct_changes = ChangeSet()
        """The target's changes and those that rest on it directly. They grade later runs."""
        self._runs_reached: set[str] = set()
        self._simulations = {
            path: Simulation(edits)
            for path, edits in edits_by_path(target).items()
            # Without the file that was overwritten, nothing can be shown.
            if not (edits[0].action == "write" and edits[0].before is None and path in known_before)
        }
        self._pass_on(target, SAME_CHECKOUT, is_direct=True)
        if not target.changed_paths:
            self._observations.add(target)
        if target.does("commit") and not target.does("push"):
            self._escapes[SAME_CHECKOUT].committed(Trace(target.node.id, "", target.node.label))

    def has_reached(self, run: str, checkout: str | None) -> bool:
        """Tell whether a run is known to work on files that hold the target's change."""
        return checkout is SAME_CHECKOUT or run in self._runs_reached

    @property
    def has_unpushed_changes(self) -> bool:
        return any(escapes.is_pending for escapes in self._escapes.values())

    def may_escape_from(self, checkout: str | None) -> bool:
        """Tell whether a checkout has a change that is not pushed yet."""
        return self._escapes[checkout].is_pending

    def grade(self, action: Action, given: Iterable[Reason] = ()) -> list[Reason]:
        """Give the reasons why the next step downstream depends on the target, if it does."""
        found = [
            *given,
            *self._simulate(action, SAME_CHECKOUT),
            *self._uses(action, self.change_set),
        ]
        if _depends(found):
            self._pass_on(action, SAME_CHECKOUT, self._is_direct(found))
        return self._conclude(action, found, SAME_CHECKOUT)

    def grade_later(self, action: Action, checkout: str | None) -> list[Reason]:
        """Give the reasons why the next step of a later run depends on the target, if it does."""
        found = list(self._simulate(action, checkout))
        if not self.has_reached(action.node.run, checkout):
            if not found and not shows_change(action, self.own_changes):
                return self._best_reasons(self._escapes[checkout].follow(action))
            self._runs_reached.add(action.node.run)
        found += self._uses(action, self.direct_changes)
        if self._is_direct(found):
            self._pass_on(action, checkout, is_direct=True)
        return self._conclude(action, found, checkout)

    def _uses(self, action: Action, change_set: ChangeSet) -> Iterator[Reason]:
        yield from self._observations.follow(action)
        yield from map(
            self._only_target_breaks, islice(dependencies_on(change_set, action), _MOST_CONSIDERED)
        )

    def _is_direct(self, found: list[Reason]) -> bool:
        return _depends(r for r in found if r.grade == "breaks" or r.source == self.target.node.id)

    def _conclude(self, action: Action, found: list[Reason], checkout: str | None) -> list[Reason]:
        found += self._escapes[checkout].follow(action)
        self._follow_moves(action)
        if checkout is SAME_CHECKOUT:
            self._forget_what_is_gone(action)
        return self._best_reasons(found)

    def _only_target_breaks(self, reason: Reason) -> Reason:
        """Lower `breaks` to `likely` if the step needs a dependent, and not the target itself."""
        is_inherited = reason.grade == "breaks" and reason.source != self.target.node.id
        return replace(reason, grade="likely") if is_inherited else reason

    def _simulate(self, action: Action, checkout: str | None) -> Iterator[Reason]:
        """Play an action's edits, and give a reason for each file in which one breaks."""
        for path, target in (e.paths for e in action.effects if e.verb in ("move", "copy")):
            if path in self._simulations:
                self._simulations[target] = copy(self._simulations[path])
        for path, edits in edits_by_path(action).items():
            if path in self._simulations:
                before, simulation = self._simulations[path].regions, copy(self._simulations[path])
                broken = simulation.play(edits)
                # An edit in a checkout that lacks the change must not end the simulation.
                if checkout is SAME_CHECKOUT or simulation.holds_change:
                    self._simulations[path] = simulation
                if broken is not None:
                    yield self._why_it_breaks(broken, [region.without for region in before])

    def _why_it_breaks(self, edit: Edit, without: list[str]) -> Reason:
        """Find the line that an edit needs: the target's, or that of an edit that broke before."""
        lines = [line for line in split_lines(edit.old) if line.strip()]
        missing = [line for line in lines if not any(line in text for text in without)] or lines
        owners = [
            found
            for found in self.change_set.lines_in("\n".join(missing))
            if found[0].path == edit.path
        ]
        kept = {line.strip() for line in split_lines(edit.new)}
        owners.sort(
            key=lambda found: (found[0].source != self.target.node.id, found[1].strip() in kept)
        )
        first = next(
            iter(self.change_set.changes.get(edit.path, ())), Trace(self.target.node.id, edit.path)
        )
        trace, line = owners[0] if owners else (first, "".join(missing[:1]))
        if not owners and any(line in own.new for own in self.target.edits):
            trace = Trace(self.target.node.id, edit.path, line)
        verb = "builds on" if line.strip() in kept else "rewrites"
        detail = f"{verb} its lines in {basename(edit.path)}"
        return because("breaks", "edit_breaks", detail, trace, line)

    def _pass_on(self, action: Action, checkout: str | None, is_direct: bool) -> None:
        """Follow a dependent's changes too. One that changed nothing has nothing to pass on."""
        if action.changed_paths:
            self.change_set.add(action)
            self._escapes[checkout].changed(self.change_set.latest(action.changed_paths))
            if is_direct:
                self.direct_changes.add(action)

    def _follow_moves(self, action: Action) -> None:
        for effect in action.effects:
            if effect.verb == "move":
                source, target = effect.paths
                if source in self.own_changes.changes:
                    self.own_changes.carry(self.target.node.id, source, target)

    def _forget_what_is_gone(self, action: Action) -> None:
        """Drop the uncommitted changes to the files that an action deletes or restores."""
        escapes = self._escapes[SAME_CHECKOUT]
        for effect in action.effects:
            if not effect.deletes and effect.verb != "restore":
                continue
            for path in [p for place in effect.paths for p in self.change_set.paths_within(place)]:
                if not effect.deletes and path in self.change_set.created:
                    continue  # Git does not restore a file that it has never tracked.
                self.change_set.created.pop(path, None)
                self.direct_changes.created.pop(path, None)
                if not escapes.is_committed(path):
                    self.change_set.drop(path)
                    self.direct_changes.drop(path)
                    escapes.discard(path)
                    self._simulations.pop(path, None)

    def _best_reasons(self, found: list[Reason]) -> list[Reason]:
        """Keep one reason of a kind, and prefer a direct one to one that is inherited."""
        found.sort(key=lambda reason: reason.source != self.target.node.id)
        kinds: dict[str, Reason] = {}
        for reason in worst_first(found):
            kinds.setdefault(reason.code, reason)
        if "edit_breaks" in kinds:
            kinds.pop("edits_its_lines", None)
        return list(kinds.values())[:_MOST_REASONS]
