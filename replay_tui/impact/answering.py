"""Computing the short answer, from a step's grades, the working tree and git."""

from collections.abc import Callable
from dataclasses import replace

from replay_tui.blame.lines import Blamer
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.model.edits import ChangedLines, count_changes
from replay_tui.core.model.facts import may_have_edited
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.impact.checks import checks_to_run
from replay_tui.impact.escapes import escapes_in_git, escapes_in_transcripts, merge_escapes
from replay_tui.impact.grading.downstream import impact_of
from replay_tui.impact.grading.grades import Graded
from replay_tui.impact.names.uses import uses_of
from replay_tui.impact.result import Impact
from replay_tui.impact.short_answer import ShortAnswer, Span, Use
from replay_tui.impact.working_tree import WorkingTree, spans_at


def impact_with_short_answer(blamer: Blamer, step: Node, on_step: Callable[[], None]) -> Impact:
    """Grade what depends on a step, and add the short answer. `on_step` may raise to cancel."""
    tree = None if ProjectTree(blamer.root).is_empty else WorkingTree(blamer)
    if tree and _is_edit(step):
        tree.read_ahead(step)
    impact = impact_of(blamer.actions, step, on_step)
    return replace(impact, short_answer=_short_answer(blamer, tree, impact))


def _short_answer(blamer: Blamer, tree: WorkingTree | None, impact: Impact) -> ShortAnswer:
    """Answer for the *own* steps: the target and, if it is a prompt, the edits that it led to."""
    graph, reader = blamer.graph, blamer.actions
    target = graph[impact.target]
    own_steps = [target, *filter(_is_edit, map(graph.__getitem__, impact.asked_for))]
    actions = [with_files_before(reader, reader.of(step)) for step in own_steps]
    own = {step.id for step in own_steps}
    later = [step for step in impact.affected if step.id not in own and _is_edit(graph[step.id])]

    is_elsewhere = reader.checkouts.is_elsewhere(target.run)
    # This comes first, so that git works on it while the working tree is searched.
    in_git = [] if is_elsewhere else escapes_in_git(blamer, own_steps)
    if tree and not is_elsewhere:
        standing, uses, changes = _in_working_tree(tree, reader, actions, later)
    else:
        standing, uses = (), []
        changes = {step.id for step in later if step.has_reason_from(own, "breaks", "symbol")}

    affected = (graph[step.id] for step in impact.affected)
    paths = {path for action in actions for path in action.changed_paths} | {u.path for u in uses}
    edits = [edit for action in actions for edit in action.edits]
    return ShortAnswer(
        standing=standing,
        uses=tuple(uses),
        changes=tuple(sorted(changes, key=graph.moment)),
        checks=tuple(checks_to_run(reader, affected, paths)),
        escapes=tuple(merge_escapes(in_git, escapes_in_transcripts(reader, impact, own))),
        has_working_tree=tree is not None and not is_elsewhere,
        has_edits=bool(edits),
        lines_added=sum(count_changes(edit)[0] for edit in edits),
    )


def _in_working_tree(
    tree: WorkingTree, reader: ActionReader, actions: list[Action], later: list[Graded]
) -> tuple[tuple[Span, ...], list[Use], set[str]]:
    """Find what stands of some actions, what uses their names, and the edits that rest on them."""
    graph, own = reader.graph, {action.node.id for action in actions}
    breaking = [reader.of(graph[step.id]) for step in later if step.has_reason_from(own, "breaks")]
    standing = tree.standing([*actions, *breaking])
    names = (name for a in actions for name in tree.names_changed_by(a, standing[a.node.id]))
    uses = tree.with_writers(uses_of(tree.codebase, names))

    def still_stands(action: Action) -> bool:
        if any(ChangedLines.of(edit).added for edit in action.edits):
            return bool(standing[action.node.id])
        # An edit that only removed lines stands for as long as its file does.
        return any(tree.codebase.read(path) is not None for path in action.changed_paths)

    began = min(map(graph.moment, own))
    changes = {action.node.id for action in breaking if still_stands(action)}
    changes |= {use.step for use in uses if use.step and graph.moment(use.step) > began} - own
    return spans_at(place for step_id in own for place in standing[step_id]), uses, changes


def _is_edit(step: Node) -> bool:
    return may_have_edited(step) and bool(step.files)
