"""`impact ID`: every downstream step, and each step of a later run that has a reason."""

import math
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from posixpath import basename

from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.cases import never_started
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import (
    other_dated_runs,
    run_fact,
    starting_call,
    sub_runs,
    with_descendants,
)
from replay_tui.core.model.facts import did_nothing, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.change_set import ChangeSet
from replay_tui.impact.grading.grades import Graded, Reason
from replay_tui.impact.grading.other_checkouts import CheckoutLocator
from replay_tui.impact.grading.propagation import Propagation
from replay_tui.impact.grading.symbols import is_compound_name
from replay_tui.impact.result import Impact

# Reasons that hold for nearly any change: a test run or an install covers the whole project.
_BROAD_REASONS = ("checks", "installs", "publish")
# The commands that can move or discard a change. A long one is cut short, and may commit later.
_MAY_ESCAPE = re.compile(
    r"(?s)git .*(?:(?<![\w-])(?:add|commit|push|reset|restore|checkout|rm|mv)\b|…$)"
    r"|gh (?:pr|release) (?:create|merge|upload)"
)


def impact_of(
    actions: ActionReader, target: Node, on_step: Callable[[], None] = lambda: None
) -> Impact:
    """Grade what depends on a step or, for a fix, on its target. `on_step` may raise to cancel."""
    grading = Grading(actions, target)
    action = grading.propagation.target
    is_redacted = any(edit.is_redacted for edit in action.edits)
    return Impact(action.node.id, tuple(grading.steps(on_step)), is_redacted)


def failures_behind(actions: ActionReader, fix: Node) -> list[Node]:
    """List the failed commands that a fix impacts, unless they only came later."""
    impacted = map(actions.graph.__getitem__, actions.graph.targets(fix.id, "impact"))
    suspects = {s.id: s for s in impacted if went_wrong(s) and s.command and not never_started(s)}
    is_named, failures = fix.text("impactFrom") == "named", []
    for graded in Grading(actions, fix).steps() if suspects else ():
        step = suspects.pop(graded.id, None)
        if step and (is_named or graded.is_affected):
            failures.append(step)
        if not suspects:
            break
    return failures


class Grading:
    """Grades the steps after one target: those downstream, and those of later runs."""

    def __init__(self, actions: ActionReader, target: Node) -> None:
        graph = self._graph = actions.graph
        if target.is_fix and target.fix_of in graph:
            target = graph[target.fix_of]
        self._actions, self._target = actions, with_files_before(actions, actions.of(target))
        self._downstream = graph.downstream(target.id)
        self._asked_for = _calls_made_for(graph, target, self._downstream)
        earlier = map(graph.__getitem__, graph.ancestors(target.id))
        self.propagation = Propagation(
            self._target, _files_known_to_exist(actions, earlier, self._target)
        )
        self._locator = CheckoutLocator(actions, target)
        self._later = graph.later_steps(target.id, other_dated_runs(graph, target.run))
        self._building_on_it: set[str] = set()
        self._symbols_looked_up: set[str] = set()
        self._bodies_with_symbols: set[str] = set()
        self._bodies_with_own_symbols: set[str] = set()

    def steps(self, on_step: Callable[[], None] = lambda: None) -> Iterator[Graded]:
        """Grade the steps in order of time."""
        target_id, downstream = self._target.node.id, set(self._downstream)
        self._watch(self._target.changed_paths)
        self._later.add_commands_like(_MAY_ESCAPE)
        self._look_up_new_symbols()
        for node_id in self._worth_grading(downstream):
            on_step()
            action = self._actions.of(self._graph[node_id])
            reasons = self._grade(action) if node_id in downstream else self._grade_later(action)
            self._watch(filter(self.propagation.direct_changes.changes.get, action.changed_paths))
            self._look_up_new_symbols()
            if reasons:
                vias = tuple(None if r.source == target_id else r.source for r in reasons)
                yield Graded(node_id, tuple(reasons), vias)

    def _worth_grading(self, downstream: set[str]) -> Iterator[str]:
        """Merge the downstream steps, by time, with those of later runs that may depend."""

        def later(before: float) -> Iterator[str]:
            for node_id, run in self._later.take(before):
                if node_id not in downstream and self._may_depend(node_id, run):
                    yield node_id

        for node_id in self._downstream:
            yield from later(self._graph.moment(node_id)[0])
            yield node_id
        yield from later(math.inf)

    def _watch(self, paths: Iterable[str]) -> None:
        """Queue the later steps that name these files."""
        names = [posixpath.basename(path) for path in paths]
        self._later.add_files(names)
        self._later.add_commands(names)

    def _grade(self, action: Action) -> list[Reason]:
        target, given = self._target.node, []
        if action.node.id in self._asked_for:
            quoted = target.label, action.node.label
            given = [Reason("likely", "asked_for", "does what it asked for", target.id, *quoted)]
        reasons = self.propagation.grade(action, given)
        return reasons or [self._unknown_reason(action) or self._order_reason(action)]

    def _unknown_reason(self, action: Action) -> Reason | None:
        """Say why it cannot be known whether a step depends on the target, if that is so."""
        target, change_set = self._target, self.propagation.change_set
        if action.detail.is_missing and action.node.is_action:
            return Reason("unknown", "missing_evidence", "its evidence is missing")
        onward = (self._graph[node_id].run for node_id in self._graph.targets(action.node.id))
        if (
            action.node.kind == "agent"
            and not action.node.failed
            and set(onward) <= {action.node.run}
        ):
            return Reason("unknown", "unrecorded_agent", "the sub-agent's calls are not recorded")
        for effect in action.attempts:
            if effect.verb == "unknown":
                what = "this command" if action.detail.command else effect.program or "this step"
                return Reason("unknown", "not_understood", f"we do not know what {what} does")
            if effect.verb == "run" and change_set.changes:
                return Reason("unknown", "runs_code", "runs code that may use the change")
        if action.attempts and (
            target.detail.is_missing or target.does("unknown", "format", "install")
        ):
            return Reason("unknown", "unknown_target", "what the target changed is not recorded")
        return None

    def _order_reason(self, action: Action) -> Reason:
        """Give the reason for a step that does not depend on the target."""
        for effect in action.attempts:
            for path in effect.paths:
                if path in self.propagation.change_set.changes:
                    return Reason("order", "same_file", f"another part of {basename(path)}")
        if did_nothing(action.node):
            return Reason("order", "not_run", "was refused or cancelled")
        if action.node.is_action and not action.attempts and action.node.kind != "agent":
            return Reason("order", "bookkeeping", "bookkeeping")
        return Reason("order", "later", "only came later")

    def _may_depend(self, node_id: str, run: str) -> bool:
        """Tell whether a later run's step is worth grading.

        There may be a year's worth of such steps, so this reads no evidence.
        """
        propagation = self.propagation
        if not propagation.direct_changes.changes:
            return False
        node = self._graph[node_id]
        if run in self._building_on_it:
            return node.is_action
        # Placing a run in its checkout is slow, so the step's own words come first.
        may_escape = propagation.has_unpushed_changes and _MAY_ESCAPE.search(node.command)
        words = "\n".join((node.command, *node.files))
        names_any = _mentions(node, words, propagation.direct_changes, self._bodies_with_symbols)
        is_candidate = node.is_action and (may_escape or names_any)
        if not is_candidate or not self._locator.shares_repository(run):
            return False
        checkout = self._locator.checkout_of(node)
        if may_escape and propagation.may_escape_from(checkout):
            return True
        if propagation.has_reached(run, checkout):
            changes, bodies = propagation.direct_changes, self._bodies_with_symbols
        else:
            changes, bodies = propagation.own_changes, self._bodies_with_own_symbols
        return _mentions(node, node.command, changes, bodies) or any(
            path in changes.changes for path in self._actions.checkouts.files(node)
        )

    def _look_up_new_symbols(self) -> None:
        """Queue the later steps whose input may mention a name that has just been changed."""
        symbols = self.propagation.direct_changes.symbols
        if len(symbols) > len(self._symbols_looked_up):
            for name in filter(is_compound_name, symbols.keys() - self._symbols_looked_up):
                holders = self._actions.evidence.candidates_for(name)
                bodies = set() if holders is None else holders.references()
                self._bodies_with_symbols |= bodies
                if name in self.propagation.own_changes.symbols:
                    self._bodies_with_own_symbols |= bodies
                self._later.add_inputs(bodies)
            self._symbols_looked_up |= symbols.keys()

    def _grade_later(self, action: Action) -> list[Reason]:
        """Grade a later run's step. A broad check counts only in a run that builds on it."""
        node, changes = action.node, self.propagation.direct_changes.changes
        reasons = [
            r
            for r in self.propagation.grade_later(action, self._locator.checkout_of(node))
            if r.grade != "unknown" or r.code == "unrecorded_change"
        ]
        names_the_file = any(path in changes for effect in action.attempts for path in effect.paths)
        if node.run not in self._building_on_it and not names_the_file:
            reasons = [reason for reason in reasons if reason.code not in _BROAD_REASONS]
        has_built = any(
            changes[p][-1].source == node.id for p in action.changed_paths if p in changes
        )
        if has_built and node.run not in self._building_on_it:
            self._building_on_it.add(node.run)
            self._later.add_run(node.run)
        return reasons


def _mentions(node: Node, words: str, change_set: ChangeSet, bodies: set[str]) -> bool:
    """Tell whether some words name a changed file, or the step's input is one of the bodies."""
    names = map(posixpath.basename, change_set.changes)
    return node.text("input") in bodies or any(name in words for name in names)


def _calls_made_for(graph: Graph, target: Node, downstream: list[str]) -> set[str]:
    """Find the calls that answer a prompt, or that the sub-agent of an `agent` call makes."""
    steps = map(graph.__getitem__, downstream)
    if target.kind == "agent":
        children = sub_runs(graph)
        started = [r for r in children.get(target.run, ()) if starting_call(graph, r) == target.id]
        family = {run for child in started for run in with_descendants(child, children)}
        return {step.id for step in steps if step.run in family and step.is_action}
    if target.kind != "prompt":
        return set()
    parent = run_fact(graph, target.run, "parent")

    def is_part_of_the_answer(step: Node) -> bool:
        is_next_prompt = step.run == target.run and step.kind == "prompt"
        return not is_next_prompt and step.run != parent

    answer = takewhile(is_part_of_the_answer, steps)
    return {step.id for step in answer if step.is_action and step.kind != "other"}


def _files_known_to_exist(
    actions: ActionReader, earlier: Iterator[Node], target: Action
) -> set[str]:
    """Find which of the files that the target wrote whole an earlier step shows to have existed."""
    paths = [edit.path for edit in target.edits if edit.action == "write" and edit.before is None]
    return {
        path
        for step in (earlier if paths else ())
        for path in paths
        if not step.failed
        and (path in actions.checkouts.files(step) or posixpath.basename(path) in step.command)
    }
