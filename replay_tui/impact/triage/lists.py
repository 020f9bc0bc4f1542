"""A fix's list: the steps that it impacts, and what a person has decided about each."""

from collections import defaultdict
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

TriageVerdict = Literal["keep", "redo", "done", "dismiss"]
VERDICTS: tuple[TriageVerdict, ...] = get_args(TriageVerdict)
_NAMED = (Reason("order", "named", "named by hand; no dependence was found"),)


class VerdictData(Model, extra="ignore"):
    """What the ledger records of one verdict."""

    verdict: TriageVerdict | None
    """None takes back the event that this one supersedes."""
    note: str = ""
    batch: int = 0
    """The same for verdicts that were given at once, so that they can be taken back at once."""


RecordedVerdict = tuple[Event, VerdictData]


@dataclass(frozen=True)
class Item:
    """A step on a fix's list, with its verdict."""

    step: Graded
    verdict: TriageVerdict | None
    note: str
    fixed_by: str | None
    """A later fix of the step itself, which settles a `redo`."""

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
    """They may depend on the fixed step, and editing files can mend them."""
    escaped: list[Item]
    """They have left the working tree, so editing files will not take them back."""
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
    """A fix and its list: worst first, and within a grade in the order of events."""

    fix: Node
    items: tuple[Item, ...]

    @property
    def open(self) -> int:
        return sum(item.is_open for item in self.items)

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
    """Give the verdicts that have not been taken back, by fix and step, oldest first."""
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
    """Grade the steps that a fix names, and add the affected steps of other runs."""
    graph = actions.graph
    graded = {step.id: step for step in impact_of(actions, fix, on_step).steps}
    ids = dict.fromkeys(graph.in_order(graph.targets(fix.id, "impact")))
    if fix.text("impactFrom") != "named" and fix.fix_of in graph:
        own_run = graph[fix.fix_of].run
        ids |= {i: None for i, s in graded.items() if s.is_affected and graph[i].run != own_run}
    steps = (graded.get(node_id) or Graded(node_id, _NAMED, (None,)) for node_id in ids)
    return sorted(steps, key=lambda step: GRADES.index(step.grade))


def open_steps(graph: Graph, fix: Node, verdicts: dict[str, list[RecordedVerdict]]) -> list[str]:
    """List the steps that a fix names and that are still open, without the cost of grading."""
    named = [Graded(node_id, _NAMED, (None,)) for node_id in graph.targets(fix.id, "impact")]
    return [item.step.id for item in triage_of(graph, fix, named, verdicts).items if item.is_open]


def triage_of(
    graph: Graph, fix: Node, steps: Sequence[Graded], verdicts: dict[str, list[RecordedVerdict]]
) -> Triage:
    """Make a fix's list from its graded steps and the verdicts that stand."""
    items = []
    for step in steps:
        given = verdicts.get(step.id)
        data = given[-1][1] if given else VerdictData(verdict=None)
        later = (
            f.id for f in graph.fixes_of(step.id) if graph.position(f.id) > graph.position(fix.id)
        )
        items.append(Item(step, data.verdict, data.note, next(later, None)))
    return Triage(fix, tuple(items))
