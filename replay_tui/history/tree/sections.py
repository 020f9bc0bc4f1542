"""A history cut into sections, each of which is laid out as rows only when it is looked into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import first_step_of, runs_started_by_calls
from replay_tui.history.tree.rows import Row, rows_of_chains, rows_of_run, rows_of_strays


@dataclass(eq=False)
class Section:
    """A stretch of the tree: a run, a heading, or the steps of no run between two runs.

    In a damaged graph, a last section holds the *strays*: nodes that belong nowhere.
    """

    run: str = ""
    chains: list[list[str]] = field(default_factory=list)
    members: list[Sequence[str]] = field(default_factory=list)
    """The ids of all its nodes, in lists that the graph has anyway."""
    rows: list[Row] | None = None
    row_numbers: dict[tuple[str, str], int] = field(default_factory=dict)
    """By the kind and the id of each row, once it is laid out."""


class Sections:
    """The sections of one graph. Every outline of it shares them, and so their layouts."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._runs_by_call = runs_started_by_calls(graph)
        self._call_of = {run: call for call, runs in self._runs_by_call.items() for run in runs}
        self._of_step: dict[str, Section] = {}
        self._strays = Section()
        self.oldest_first: list[Section] = []
        self.by_run: dict[str, Section] = {}
        self._add_runs_and_chains()
        self._add_sub_agents_and_fixes()

    def rows(self, section: Section) -> list[Row]:
        graph = self._graph
        if section.rows is None:
            if section.run:
                rows = rows_of_run(graph, self._runs_by_call, section.run)
            elif section.chains:
                rows = rows_of_chains(graph, self._runs_by_call, section.chains)
            else:
                strays = sorted(chain(*section.members), key=graph.position)
                rows = rows_of_strays(graph, self._runs_by_call, strays)
            section.row_numbers = {(row.kind, row.id): number for number, row in enumerate(rows)}
            section.rows = rows
        return section.rows

    def of_run(self, run: str) -> Section:
        """Give a run's section. A sub-agent or a fork is in that of the run that started it."""
        return self.of_node(first_step_of(self._graph, run).id)

    def of_node(self, node_id: str) -> Section:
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
                return self._of_step.get(node_id) or self.by_run.get(node.run, self._strays)
        return self._strays

    def _add_runs_and_chains(self) -> None:
        graph, sections = self._graph, self.oldest_first

        def start_of(part: str | list[str]) -> datetime:
            step = first_step_of(graph, part) if isinstance(part, str) else graph[part[0]]
            return step.created_at

        runs = [run for run in graph.run_ids() if run not in self._call_of]
        parts: list[str | list[str]] = [*runs, *graph.components(graph.run_step_ids(""))]
        for part in sorted(parts, key=start_of):
            if isinstance(part, str):
                self.by_run[part] = Section(part, members=[graph.run_step_ids(part)])
                sections.append(self.by_run[part])
                continue
            if not sections or sections[-1].run:
                sections.append(Section())
            sections[-1].chains.append(part)
            sections[-1].members.append(part)
            self._of_step |= dict.fromkeys(part, sections[-1])

    def _add_sub_agents_and_fixes(self) -> None:
        """Add sub-agents and fixes to the sections that they hang from.

        Only a damaged graph has strays, such as a fix of nothing. They are shown last.
        """
        graph = self._graph
        sub_agents = (graph.run_step_ids(run) for run in self._call_of)
        for node_ids in chain(sub_agents, ([fix.id] for fix in graph.fixes())):
            self.of_node(node_ids[0]).members.append(node_ids)
        if self._strays.members:
            self.oldest_first.append(self._strays)
