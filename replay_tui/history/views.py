"""What `show` answers: the store at a glance, and one node among its neighbours."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.base.times import long_time, short_duration
from replay_tui.core.graph.graph import Counts, Graph
from replay_tui.core.model.facts import has_time
from replay_tui.core.model.nodes import Node

if TYPE_CHECKING:
    from replay_tui.history.step_context import StepContext

# Fields of `meta` that are bookkeeping, or that `facts_of` words itself.
_UNLISTED = {
    *("kind", "input", "output", "runInfo", "brief", "abridged", "startedRun", "callId"),
    *("durationMs", "timeUnknown", "resultOf", "reader", "insertedBefore"),
    *("subject", "refused", "poll", "testsFailed"),
}


@dataclass(frozen=True)
class Overview:
    """The size of a history, and its latest nodes."""

    summary: Counts
    recent: tuple[Node, ...]

    def to_json(self) -> Json:
        return {"summary": self.summary._asdict(), "recent": [n.to_json() for n in self.recent]}


@dataclass(frozen=True)
class NodeView:
    """A node, its neighbours, and the ids of all that is downstream of it."""

    node: Node
    downstream: tuple[str, ...]
    relations: dict[str, tuple[Node, ...]]
    summary: Counts
    context: "StepContext"

    def to_json(self) -> Json:
        return {
            "node": self.node.to_json(),
            "downstream": list(self.downstream),
            "relations": {
                name: [node.to_json() for node in nodes] for name, nodes in self.relations.items()
            },
            "summary": self.summary._asdict(),
            "context": self.context.to_json(),
        }


def overview(graph: Graph, limit: int) -> Overview:
    return Overview(graph.counts, tuple(graph.latest(limit)))


def view_node(graph: Graph, node: Node, context: "StepContext") -> NodeView:
    fixes = [fix.id for fix in graph.fixes_of(node.id)]
    # As in `nooa`, a step's `impacts` are those of its fixes. A fix also lists its own.
    impacts = [step for source in (node.id, *fixes) for step in graph.targets(source, "impact")]
    related = {
        "previous": graph.sources(node.id),
        "next": graph.targets(node.id),
        "retries": graph.targets(node.id, "retry"),
        "fixes": fixes,
        "impacts": list(dict.fromkeys(impacts)),
    }
    relations = {name: tuple(graph[i] for i in ids) for name, ids in related.items()}
    return NodeView(node, tuple(graph.downstream(node.id)), relations, graph.counts, context)


def facts_of(graph: Graph, node: Node) -> list[tuple[str, str]]:
    """List a node's fields in words, for a person. Other tools' fields are listed too."""
    is_dated = has_time(node)
    facts = {"id": node.id, "time": long_time(node.created_at) if is_dated else "not recorded"}
    if (duration := node.number("durationMs")) is not None:
        facts["took"] = short_duration(duration)
    if node.fix_of in graph:
        facts["fix of"] = graph[node.fix_of].label
    for name, value in node.meta.items():
        if name not in _UNLISTED:
            facts[name] = _in_words(value)
    return list(facts.items())


def _in_words(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return as_text(value)
