"""A fix's list: the steps that it impacts, and what a person has decided about each."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.validation import Model
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.events import Event
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.ledger import Ledger
from replay_tui.impact.grading.downstream import impact_of
from replay_tui.impact.grading.grades import GRADES, Graded, Reason
from replay_tui.impact.triage.dependents import Dependent, FixOrigin, is_from_changes

TriageVerdict = Literal["keep", "redo", "done", "dismiss"]
VERDICTS: tuple[TriageVerdict, ...] = get_args(TriageVerdict)
_NAMED = (Reason("order", "named", "named by hand; no dependence was found"),)


class VerdictData(Model, extra="ignore"):
    """What the ledger records of one verdict."""

    verdict: TriageVerdict | None
    """None undoes the event that this one supersedes."""
    note: str = ""
    batch: int = 0
    """The same for verdicts that were given at once, so that they can be undone at once."""
    brings: tuple[Dependent, ...] | None = None
    """For a step's first `redo` on a list from `changes`: the step's own `changes`."""


RecordedVerdict = tuple[Event, VerdictData]


@dataclass(frozen=True)
class Item:
    """A step on a fix's list, with its verdict."""

    step: Graded
    verdict: TriageVerdict | None
    note: str
    fixed_by: str | None
    """A later fix of the step itself, which settles a `redo`."""
    depth: int = 0
    """How many `redo` verdicts lie between the fix and this step."""

    @property
    def is_open(self) -> bool:
        return self.verdict is None or (self.verdict == "redo" and self.fixed_by is None)

    @property
    def standing(self) -> str:
        return "fixed" if self.verdict == "redo" and self.fixed_by else self.verdict or "open"

    def to_json(self) -> Json:
        standing = {"verdict": self.verdict, "note": self.note, "fixed_by": self.fixed_by}
        return self.step.to_json() | standing | {"open": self.is_open}


class ItemGroups(NamedTuple):
    """A list's items, grouped by what it takes to deal with them."""

    in_tree: list[Item]
    """They may depend on the fixed step, and editing files can fix them."""
    escaped: list[Item]
    """They have left the working tree, so editing files will not undo them."""
    later: list[Item]
    """They only came later."""


def group_items(items: Iterable[Item]) -> ItemGroups:
    """Sort items into their groups. Each group keeps the order in which they are given."""
    groups = ItemGroups([], [], [])
    for item in items:
        if item.step.has_escaped:
            groups.escaped.append(item)
        elif item.step.is_affected:
            groups.in_tree.append(item)
        else:
            groups.later.append(item)
    return groups


@dataclass(frozen=True)
class Triage:
    """A fix and its list: worst first, and within a grade in the order of events.

    A list from `changes` is in the order of events, with what a `redo` brought in after its step.
    """

    fix: Node
    items: tuple[Item, ...]

    @property
    def open(self) -> int:
        return sum(item.is_open for item in self.items)

    @property
    def is_from_changes(self) -> bool:
        return is_from_changes(self.fix)

    @property
    def groups(self) -> ItemGroups:
        return group_items(self.items)

    def progress(self) -> Json:
        names = {"id": self.fix.id, "label": self.fix.label, "target": self.fix.fix_of}
        return names | {"open": self.open, "total": len(self.items)}

    def to_json(self) -> Json:
        items = [item.to_json() for item in self.items]
        return {"fix": self.fix.to_json(), "items": items, "open": self.open}


def standing_verdicts(ledger: Ledger) -> dict[str, dict[str, list[RecordedVerdict]]]:
    """Give the verdicts that have not been undone, by fix and step, oldest first."""
    given = ledger.about("triage", VerdictData)
    taken_back = {event.supersedes for event, data in given if data.verdict is None}
    standing: dict[str, dict[str, list[RecordedVerdict]]] = defaultdict(lambda: defaultdict(list))
    for event, data in given:
        if data.verdict is not None and event.event_id not in taken_back:
            standing[event.audit_id][event.subject_id].append((event, data))
    return standing


def steps_to_triage(
    actions: ActionReader, fix: Node, on_step: Callable[[], None] = lambda: None
) -> list[Graded]:
    """Grade the steps that a fix names, and add the affected steps of other runs.

    A list from `changes` needs none, since its steps were recorded with their reasons.
    """
    if is_from_changes(fix):
        return []
    graph = actions.graph
    graded = {step.id: step for step in impact_of(actions, fix, on_step).steps}
    ids = dict.fromkeys(graph.in_order(graph.targets(fix.id, "impact")))
    if fix.text("impactFrom") != "named" and fix.fix_of in graph:
        own_run = graph[fix.fix_of].run
        ids |= {i: None for i, s in graded.items() if s.is_affected and graph[i].run != own_run}
    own = FixOrigin.of(fix).commit_steps
    steps = (graded.get(i) or Graded(i, _NAMED, (None,)) for i in ids if i not in own)
    return sorted(steps, key=lambda step: GRADES.index(step.grade))


def open_steps(graph: Graph, fix: Node, verdicts: dict[str, list[RecordedVerdict]]) -> list[str]:
    """List the steps that a fix names and that are still open, without the cost of grading."""
    named = [Graded(node_id, _NAMED, (None,)) for node_id in graph.targets(fix.id, "impact")]
    return [item.step.id for item in triage_of(graph, fix, named, verdicts).items if item.is_open]


def triage_of(
    graph: Graph, fix: Node, steps: Sequence[Graded], verdicts: dict[str, list[RecordedVerdict]]
) -> Triage:
    """Make a fix's list from its graded steps and the verdicts that stand."""
    listed = _expanded(graph, fix, verdicts) if is_from_changes(fix) else [(s, 0) for s in steps]
    items = []
    for step, depth in listed:
        given = verdicts.get(step.id)
        data = given[-1][1] if given else VerdictData(verdict=None)
        later = (
            f.id for f in graph.fixes_of(step.id) if graph.position(f.id) > graph.position(fix.id)
        )
        items.append(Item(step, data.verdict, data.note, next(later, None), depth))
    return Triage(fix, tuple(items))


def brought_by(given: Sequence[RecordedVerdict]) -> tuple[Dependent, ...] | None:
    """Give the steps that a step's first `redo` added to the list, or None if it has had none."""
    return next((data.brings for _, data in given if data.brings is not None), None)


def _expanded(
    graph: Graph, fix: Node, verdicts: dict[str, list[RecordedVerdict]]
) -> list[tuple[Graded, int]]:
    """List a fix's first steps, each followed by those that its `redo` added, with their depths.

    A step that several have added is listed once, as near to the fix as it can be.
    """
    origin = FixOrigin.of(fix)
    recorded = {each.id: each for each in origin.dependents}
    first = [recorded.get(i) or Dependent(id=i) for i in graph.targets(fix.id, "impact")]
    waiting = deque((each, fix.fix_of) for each in first)
    seen, children = {fix.fix_of}, defaultdict(list)
    while waiting:
        each, source = waiting.popleft()
        if each.id in seen or each.id not in graph:
            continue
        seen.add(each.id)
        is_direct, is_after = source == fix.fix_of, origin.precedes(graph[each.id])
        children[source].append(each.graded(source, is_direct=is_direct, is_after_fix=is_after))
        given = verdicts.get(each.id, [])
        # What a step brought in stays once the step is done, and goes if it is kept after all.
        last = next((d.verdict for _, d in reversed(given) if d.verdict != "done"), None)
        if last == "redo":
            waiting += ((brought, each.id) for brought in brought_by(given) or ())
    listed, stack = [], [(step, 0) for step in reversed(children[fix.fix_of])]
    while stack:
        step, depth = stack.pop()
        listed.append((step, depth))
        stack += ((each, depth + 1) for each in reversed(children[step.id]))
    return listed
