"""The whole history as one tree, of which a run is laid out only when it is looked into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import first_step_of, hanging_runs
from replay_tui.history.rows import Row, rows_of_chains, rows_of_run, rows_of_strays


class Place(NamedTuple):
    """The position of a row in an outline. Places compare as their rows follow each other."""

    section: int
    row: int


@dataclass
class _Section:
    """A run, or the steps of no run that come between two runs, or the strays."""

    run: str = ""
    chains: list[list[str]] = field(default_factory=list)
    members: list[Sequence[str]] = field(default_factory=list)
    """The ids of all its nodes, in lists that the graph has anyway."""
    rows: list[Row] | None = None


class Outline:
    """The rows of a whole history, oldest run first, addressed by their places."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._hanging = hanging_runs(graph)
        self._call_of = {run: call for call, runs in self._hanging.items() for run in runs}
        self._sections: list[_Section] = []
        self._section_of_run: dict[str, int] = {}
        self._section_of_step: dict[str, int] = {}
        self._places: dict[tuple[str, str], Place] = {}
        self._add_sections()
        self._add_what_hangs()
        self.start, self.end = Place(0, 0), Place(len(self._sections), 0)

    def __bool__(self) -> bool:
        return bool(self._sections)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self._rows, range(len(self._sections))))

    def __getitem__(self, place: Place) -> Row:
        if self._is_run(place):
            return Row("run", self._sections[place.section].run, 0)
        return self._rows(place.section)[place.row]

    def runs(self) -> list[Place]:
        return [Place(number, 0) for number in self._section_of_run.values()]

    def last(self) -> Place:
        number = len(self._sections) - 1
        return Place(number, len(self._rows(number)) - 1)

    def lay_out_all(self) -> None:
        """Lay out every run now, so that no later look at one takes time."""
        for number in range(len(self._sections)):
            self._rows(number)

    def find(self, kind: str, row_id: str) -> Place | None:
        if kind == "run":
            number = self._section_of_run.get(row_id)
            return None if number is None else Place(number, 0)
        if row_id in self._graph:
            number = self._section_of(row_id)
            self._rows(len(self._sections) - 1 if number is None else number)
        return self._places.get((kind, row_id))

    def find_nodes(self, node_ids: Iterable[str]) -> list[Place]:
        return [place for node_id in node_ids if (place := self.find("node", node_id))]

    def seek(self, wanted: Callable[[str], bool], here: Place, forward: bool) -> str | None:
        """Find the next node that is wanted, going round the end."""
        step, count = 1 if forward else -1, len(self._sections)
        for turn in range(count + 1 if count else 0):
            number = (here.section + turn * step) % count
            if any(map(wanted, chain(*self._sections[number].members))):
                rows = self._rows(number)
                if not turn:
                    rows = rows[here.row + 1 :] if forward else rows[: here.row]
                for row in rows[::step]:
                    if row.kind == "node" and wanted(row.id):
                        return row.id
        return None

    def parent(self, place: Place) -> Place | None:
        row = self[place].parent
        return None if row is None else Place(place.section, row)

    def has_children(self, place: Place) -> bool:
        return self._is_run(place) or self[place].end > place.row + 1

    def below(self, place: Place) -> list[Row]:
        rows = self._rows(place.section)
        return rows[place.row + 1 : rows[place.row].end]

    def after(self, place: Place, *, skip_children: bool) -> Place:
        if not (skip_children and self._is_run(place)):
            rows = self._rows(place.section)
            row = rows[place.row].end if skip_children else place.row + 1
            if row < len(rows):
                return Place(place.section, row)
        return Place(place.section + 1, 0)

    def _is_run(self, place: Place) -> bool:
        return not place.row and bool(self._sections[place.section].run)

    def _rows(self, number: int) -> list[Row]:
        section, graph = self._sections[number], self._graph
        if section.rows is None:
            if section.run:
                rows = rows_of_run(graph, self._hanging, section.run)
            elif section.chains:
                rows = rows_of_chains(graph, self._hanging, section.chains)
            else:
                strays = sorted(chain(*section.members), key=graph.position)
                rows = rows_of_strays(graph, self._hanging, strays)
            self._places |= {(row.kind, row.id): Place(number, i) for i, row in enumerate(rows)}
            section.rows = rows
        return section.rows

    def _add_sections(self) -> None:
        graph, sections = self._graph, self._sections

        def start_of(part: str | list[str]) -> datetime:
            step = first_step_of(graph, part) if isinstance(part, str) else graph[part[0]]
            return step.created_at

        runs = [run for run in graph.run_ids() if run not in self._call_of]
        parts: list[str | list[str]] = [*runs, *graph.components(graph.run_step_ids(""))]
        for part in sorted(parts, key=start_of):
            if isinstance(part, str):
                self._section_of_run[part] = len(sections)
                sections.append(_Section(part, members=[graph.run_step_ids(part)]))
                continue
            if not sections or sections[-1].run:
                sections.append(_Section())
            sections[-1].chains.append(part)
            sections[-1].members.append(part)
            self._section_of_step |= dict.fromkeys(part, len(sections) - 1)

    def _add_what_hangs(self) -> None:
        """Add sub-agents and fixes to the sections that they hang from.

        Only a damaged graph has strays, such as a fix of nothing. They are shown last.
        """
        graph, strays = self._graph, _Section()
        sub_agents = (graph.run_step_ids(run) for run in self._call_of)
        for node_ids in chain(sub_agents, ([fix.id] for fix in graph.fixes())):
            number = self._section_of(node_ids[0])
            (strays if number is None else self._sections[number]).members.append(node_ids)
        if strays.members:
            self._sections.append(strays)

    def _section_of(self, node_id: str) -> int | None:
        passed = set()
        while node_id in self._graph and node_id not in passed:
            passed.add(node_id)
            node = self._graph.as_recorded(node_id)
            if node.is_fix:
                node_id = node.fix_of
            elif self._graph.is_folded(node):
                break
            elif node.run in self._call_of:
                node_id = self._call_of[node.run]
            else:
                return self._section_of_step.get(node_id, self._section_of_run.get(node.run))
        return None
