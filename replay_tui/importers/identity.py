"""Telling runs apart where a transcript has no id of its own, or one that others share.

Such a run's keys each depend on all that came before. So a transcript that has grown holds every
key of the stored run, and another run of the same task lacks some, however alike the two began.
Messages are not compared: a last one may later become what was said before a call.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import digest
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.records import Record, Run, Step


class KeyChain:
    def __init__(self) -> None:
        self._last = ""

    def next(self, *recorded: object) -> str:
        self._last = digest(self._last, recorded)
        return self._last


def claiming(run: Run, name: str, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the run and its records, to be stored under `name` unless another run has that."""
    held = list(records)
    keys = tuple(
        record.key for record in held if isinstance(record, Step) and record.kind != "message"
    )
    yield replace(run, wanted_id=name, keys=keys)
    yield from held


def with_distinct_runs(
    records: Iterable[Record], graph: Graph, node_id: Callable[[str, str], str]
) -> Iterator[Record]:
    given: dict[str, str] = {}
    claimed: dict[str, set[str]] = {}

    def free_id(run: Run) -> str:
        name = run.wanted_id
        while True:
            own = {node_id(name, key): key for key in run.keys}
            taken = claimed.setdefault(name, _imported_steps(graph, name))
            if taken <= own.keys() or own.keys() <= taken:
                taken.update(own)
                return name
            parting = next(key for node, key in own.items() if node not in taken)
            name = f"{digest(name, parting)[:8]}.{run.wanted_id}"

    for record in records:
        if isinstance(record, Run):
            if record.wanted_id:
                given[record.id] = free_id(record)
            run, parent = (given.get(name, name) for name in (record.id, record.parent))
            yield replace(record, id=run, parent=parent, keys=())
        else:
            yield replace(record, run=given[record.run]) if record.run in given else record


def _imported_steps(graph: Graph, run: str) -> set[str]:
    steps = graph.run_steps(run)
    return {
        step.id for step in steps if step.text("input") and (step.tool or step.kind == "prompt")
    }
