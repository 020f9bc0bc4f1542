"""Telling runs apart where a transcript has no id of its own, or one that others share.

Such a run's keys each depend on all that came before. So a transcript that has grown holds every
key of the stored run, and another run of the same task lacks some, however alike the two began.
Messages are not compared: a last one may later become what was said before a call.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.records import Record, Run, Step


class KeyChain:
    """Makes each step's key from its content and from the key before it."""

    def __init__(self) -> None:
        self._last = ""

    def next(self, *recorded: object) -> str:
        self._last = content_hash(self._last, recorded)
        return self._last


def with_unique_id(run: Run, name: str, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the run and its records, to be stored under `name` unless another run has that."""
    held = list(records)
    keys = tuple(
        record.key for record in held if isinstance(record, Step) and record.kind != "message"
    )
    yield replace(run, wanted_id=name, keys=keys)
    yield from held


class RunNames:
    """Gives one source's runs the ids under which they are stored."""

    def __init__(self, graph: Graph, node_id: Callable[[str, str], str]) -> None:
        self._graph, self._node_id = graph, node_id
        self._given: dict[str, str] = {}
        self._claimed: dict[str, set[str]] = {}

    def of(self, run: str) -> str:
        return self._given.get(run, run)

    def resolved(self, run: Run) -> Run:
        if run.wanted_id:
            self._given[run.id] = self._free_id(run)
        return replace(run, id=self.of(run.id), parent=self.of(run.parent), keys=())

    def _free_id(self, run: Run) -> str:
        name = run.wanted_id
        while True:
            own = {self._node_id(name, key): key for key in run.keys}
            taken = self._claimed.setdefault(name, _imported_steps(self._graph, name))
            if taken <= own.keys() or own.keys() <= taken:
                taken.update(own)
                return name
            parting = next(key for node, key in own.items() if node not in taken)
            name = f"{content_hash(name, parting)[:8]}.{run.wanted_id}"


def _imported_steps(graph: Graph, run: str) -> set[str]:
    steps = graph.run_steps(run)
    return {
        step.id for step in steps if step.text("input") and (step.tool or step.kind == "prompt")
    }
