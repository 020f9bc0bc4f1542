"""`impact ID --upstream`: what did this step rest on?"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from posixpath import basename

from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.graph.runs import other_dated_runs
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.change_set import ChangeSet
from replay_tui.impact.grading.dependencies import dependencies_on
from replay_tui.impact.grading.escape_tracker import EscapeTracker
from replay_tui.impact.grading.grades import Graded, Reason, worst_first
from replay_tui.impact.grading.observations import Observations
from replay_tui.impact.grading.other_checkouts import SAME_CHECKOUT, CheckoutLocator, shows_change
from replay_tui.impact.grading.propagation import edits_by_path
from replay_tui.impact.grading.simulation import Simulation
from replay_tui.impact.result import Impact

# Each is played up to the step, so without a bound the time would grow with their square.
_MOST_EDITS_PLAYED = 50


def upstream_of(
    actions: ActionReader, step: Node, on_step: Callable[[], None] = lambda: None
) -> Impact:
    """List the steps that this one rests on, each with the grade that it has in their impact."""
    subject = actions.of(step)
    locator, upstream = CheckoutLocator(actions, step), actions.graph.upstream(step.id)
    edits = _edits_of_other_runs(actions, locator, subject, upstream)
    in_other_checkouts = {e.id for e in edits if locator.checkout_of(e) is not SAME_CHECKOUT}
    earlier = [*edits, *map(actions.graph.__getitem__, upstream)]

    change_set, escapes, observations = ChangeSet(), EscapeTracker(), Observations()
    rests_on: dict[str, list[Reason]] = {}
    to_same_files: list[Action] = []
    for action in (*map(actions.of, earlier), subject):
        on_step()
        is_in_other_checkout = action.node.id in in_other_checkouts
        if is_in_other_checkout and not _has_arrived(action, subject):
            continue
        # A step that changed nothing passes on nothing of what it rested on.
        passes_on = bool(action.changed_paths) or action is subject
        reasons = observations.follow(action)
        if passes_on:
            reasons += dependencies_on(change_set, action)
        change_set.add(action)
        if not is_in_other_checkout:
            escapes.changed(change_set.latest(action.changed_paths))
        reasons += escapes.follow(action)
        rests_on[action.node.id] = reasons if passes_on else []
        if action.node.failed or not action.changed_paths:
            observations.add(action)
        if action is not subject and set(action.changed_paths) & set(subject.changed_paths):
            to_same_files.append(action)

    breaking = _breaking(to_same_files[-_MOST_EDITS_PLAYED:], subject)
    rests_on[step.id] = [*breaking, *rests_on[step.id]]
    found = _closure(step.id, rests_on)
    return Impact(step.id, tuple(found[node.id] for node in earlier if node.id in found))


def _edits_of_other_runs(
    actions: ActionReader, locator: CheckoutLocator, subject: Action, upstream: list[str]
) -> list[Node]:
    """List the earlier edits of other runs to the files that the subject names, oldest first."""
    graph, step = actions.graph, subject.node
    paths = {path for effect in subject.attempts for path in effect.paths}
    known = {step.id, *upstream}
    naming = set(graph.ids_naming(paths))
    others = [
        other
        for run in other_dated_runs(graph, step.run)
        for other in map(graph.__getitem__, filter(naming.__contains__, graph.run_step_ids(run)))
        if other.id not in known
        and other.kind in ("edit", "")
        and other.created_at < step.created_at
        and not paths.isdisjoint(actions.checkouts.files(other))
        and locator.shares_repository(run)
    ]
    return sorted(others, key=lambda other: other.created_at)


def _has_arrived(edit: Action, subject: Action) -> bool:
    """Tell whether the subject shows that an edit from another checkout was in its own."""
    change_set = ChangeSet()
    change_set.add(edit)
    return shows_change(subject, change_set)


def _breaking(earlier: list[Action], subject: Action) -> Iterator[Reason]:
    """Give a reason for each earlier edit without which the subject's edits would not apply."""
    by_path = [edits_by_path(action) for action in earlier]
    for path, edits in edits_by_path(subject).items():
        for index, action in enumerate(earlier):
            if path in by_path[index]:
                simulation = Simulation(by_path[index][path])
                for between in by_path[index + 1 :]:
                    if path in between:
                        simulation.play(between[path])
                if broken := simulation.play(edits):
                    detail = f"does not apply to {basename(path)} without it"
                    quoted = by_path[index][path][0].new, broken.old
                    yield Reason("breaks", "edit_breaks", detail, action.node.id, *quoted)


def _closure(start: str, rests_on: dict[str, list[Reason]]) -> dict[str, Graded]:
    """Collect all that `start` rests on, nearest first so that a direct reason is preferred."""
    found: dict[str, Graded] = {}
    frontier = [start]
    for user in frontier:
        for reason in worst_first(rests_on[user]):
            source = reason.source
            if source is None or source in found or source == start:
                continue
            if user == start:
                found[source] = Graded(source, (reason,), (None,))
            elif reason.grade != "unknown":
                found[source] = Graded(source, (replace(reason, grade="likely"),), (user,))
            if reason.grade != "unknown":
                frontier.append(source)
    return found
