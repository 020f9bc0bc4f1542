"""From a step, a prompt or a run to the patch that undoes it."""

from collections.abc import Collection, Iterator

from replay_tui.blame.lines import Blamer
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.paths import is_inside_project
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.model.nodes import Node
from replay_tui.impact.undo.calls import calls_of_run, calls_of_step
from replay_tui.impact.undo.checking import with_check
from replay_tui.impact.undo.file_history import file_histories
from replay_tui.impact.undo.patch_text import patch_text
from replay_tui.impact.undo.result import Undo
from replay_tui.impact.undo.reverting import Conflict, Reverter
from replay_tui.impact.undo.still_used import still_used
from replay_tui.impact.working_tree import WorkingTree

_OUTSIDE = "it is outside the project"
_GONE = "the change is no longer in the file"
_PARTLY_GONE = "a part of the change is no longer in the file"


def undo_step(blamer: Blamer, step: Node, check: str | None) -> Undo:
    """Undo a call, or all that a prompt led to. A fix stands for its target."""
    graph = blamer.graph
    if step.is_fix and step.fix_of in graph:
        step = graph[step.fix_of]
    calls = calls_of_step(graph, step)
    noun = "prompt" if step.kind == "prompt" else "step"
    undo = _undo(blamer, _changing(blamer, calls, noun), is_one_call=calls == [step])
    return with_check(undo, blamer.store, check)


def undo_run(blamer: Blamer, run: str, check: str | None) -> Undo:
    calls = calls_of_run(blamer.graph, run)
    undo = _undo(blamer, _changing(blamer, calls, "run"), is_one_call=False)
    return with_check(undo, blamer.store, check)


def _changing(blamer: Blamer, calls: list[Node], noun: str) -> list[Action]:
    """Read the calls that changed files, or say why there is nothing to undo."""
    actions = blamer.actions
    changing = [action for action in map(actions.of, calls) if action.changed_paths]
    if not changing:
        raise InputError(
            f"That {noun} changed no file that we know of, so there is nothing to undo."
        )
    ours = [action for action in changing if not actions.checkouts.is_elsewhere(action.node.run)]
    if not ours:
        raise InputError(
            f"That {noun} is about another repository, so there is nothing to undo here."
        )
    return [with_files_before(actions, action) for action in ours]


def _undo(blamer: Blamer, actions: list[Action], is_one_call: bool) -> Undo:
    root, tree = blamer.root, WorkingTree(blamer)

    def files_with_lines_of(steps: Collection[str]) -> Iterator[str]:
        spans = tree.spans_of(steps)
        return (span.path for own in spans.values() for span in own)

    reverter = Reverter(root, files_with_lines_of, spares_added_work=not is_one_call)
    steps, conflicts, skipped = set[str](), dict[str, str](), dict[str, str]()
    # Newest first: a file may have to give up its name before an older one can have it back.
    for history in reversed(file_histories(blamer, actions)):
        if not all(map(is_inside_project, history.names)):
            (conflicts if is_one_call else skipped)[history.names[-1]] = _OUTSIDE
            continue
        try:
            reverted = reverter.revert(history)
        except Conflict as conflict:
            conflicts[history.path] = str(conflict)
            continue
        steps |= reverted.steps
        if reverted.is_partly_gone:
            skipped[history.path] = _PARTLY_GONE if reverted.files else _GONE
    changed = dict(sorted(reverter.changed.items()))
    patch = patch_text(root, changed, blamer.repository.prefix if blamer.repository else "")
    if not patch and not conflicts:
        conflicts, skipped = skipped or dict.fromkeys(actions[0].changed_paths, _GONE), {}
    taken, asked = sorted(steps, key=blamer.graph.moment), {a.node.id for a in actions}
    uses = still_used(tree, root, changed)
    return Undo(
        patch=patch,
        steps=tuple(taken),
        conflicts=dict(sorted(conflicts.items())),
        dependents=tuple(step for step in taken if step not in asked),
        still_used=tuple(uses),
        skipped=dict(sorted(skipped.items())),
    )
