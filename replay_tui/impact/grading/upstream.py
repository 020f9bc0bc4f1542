"""`impact ID --upstream`: what did this step rest on?"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.graph.runs import other_dated_runs
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.arrival import HOME, Borders, shows_change
from replay_tui.impact.grading.change_set import ChangeSet
from replay_tui.impact.grading.escapes import Escapes
from replay_tui.impact.grading.grades import Graded, Impact, Reason, worst_first
from replay_tui.impact.grading.observations import Observations
from replay_tui.impact.grading.propagation import edits_by_path
from replay_tui.impact.grading.simulation import Simulation
from replay_tui.impact.grading.uses import name_of, uses

# Each is played up to the step, so without a bound the time would grow with their square.
_MOST_EDITS_PLAYED = 50


def upstream_of(
    actions: ActionReader, step: Node, on_step: Callable[[], None] = lambda: None
) -> Impact:
    """List the steps that this one rests on, each with the grade that it has in their impact."""
    subject = actions.of(step)
    change_set, escapes, observations = ChangeSet(), Escapes(), Observations()
    rests_on: dict[str, list[Reason]] = {}
    earlier_edits: list[Action] = []
    borders, upstream = Borders(actions, step), actions.graph.upstream(step.id)
    edits = _edits_of_other_runs(actions, borders, subject, upstream)
    abroad = {node.id for node in edits if borders.checkout_of(node) is not HOME}
    earlier = [*edits, *map(actions.graph.__getitem__, upstream)]
    for action in (*map(actions.of, earlier), subject):
        on_step()
        if action.node.id in abroad and not _has_arrived(action, subject):
            continue
        reasons = observations.follow(action)
        if action.changed_paths or action is subject:
            reasons += uses(action, change_set)
        change_set.add(action)
        if action.node.id not in abroad:
            escapes.changed(change_set.latest(action.changed_paths))
        reasons += escapes.follow(action)
        rests_on[action.node.id] = reasons if action.changed_paths or action is subject else []
        if action.node.failed or not action.changed_paths:
            observations.add(action)
        if action is not subject and not set(action.changed_paths).isdisjoint(
            subject.changed_paths
        ):
            earlier_edits.append(action)
    rests_on[step.id] = [
        *_breaking(earlier_edits[-_MOST_EDITS_PLAYED:], subject),
        *rests_on[step.id],
    ]
    found = _closure(step.id, rests_on)
    return Impact(step.id, tuple(found[node.id] for node in earlier if node.id in found))


def _edits_of_other_runs(
    actions: ActionReader, borders: Borders, subject: Action, upstream: list[str]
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
        and borders.shares_repository(run)
    ]
    return sorted(others, key=lambda other: other.created_at)


def _has_arrived(edit: Action, subject: Action) -> bool:
    """Tell whether the subject shows that an edit from another checkout was in its own."""
    change_set = ChangeSet()
    change_set.add(edit)
    return shows_change(subject, change_set)


def _breaking(earlier: list[Action], subject: Action) -> Iterator[Reason]:
    by_path = [edits_by_path(action) for action in earlier]
    for path, edits in edits_by_path(subject).items():
        for index, action in enumerate(earlier):
            if path in by_path[index]:
                simulation = Simulation(by_path[index][path])
                for between in by_path[index + 1 :]:
                    if path in between:
                        simulation.take(between[path])
                if broken := simulation.take(edits)[1]:
                    detail = f"does not apply to {name_of(path)} without it"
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
