"""Visiting the steps after a given one, but only those that name certain files or commands."""

import heapq
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from posixpath import basename

from replay_tui.core.graph.index import Index
from replay_tui.core.graph.lookup import Lookup
from replay_tui.core.graph.sql import as_list, having_any, naming_any, one_of


class LaterSteps:
    """A queue of steps in order of time. It starts empty, and steps are added by what they name.

    Its cost depends on the steps that are added, not on the length of the history. A step is given
    once, and never after a later one.
    """

    def __init__(
        self,
        index: Index,
        lookup: Lookup,
        start: tuple[int, int],
        run_keys: Mapping[str, int],
        commands: Sequence[tuple[int, str]],
    ) -> None:
        """Begin after the moment `start`, in these runs. `commands` go with their positions."""
        self._index, self._run_keys, self._commands = index, run_keys, commands
        self._lookup = lookup
        self._moment: tuple[float, int] = start
        self._runs = {key: run for run, key in run_keys.items()}
        self._queue: list[tuple[int, int, str, int]] = []
        self._names: set[str] = set()
        self._texts: set[str] = set()

    def add_commands(self, texts: Iterable[str]) -> None:
        """Add the steps whose command holds one of these texts."""
        for text in set(texts) - self._texts:
            self._texts.add(text)
            holders = [position for position, command in self._commands if text in command]
            self._add(one_of("position"), as_list(holders))

    def add_commands_like(self, pattern: re.Pattern[str]) -> None:
        """Add the steps whose command matches a pattern."""
        holders = [position for position, command in self._commands if pattern.search(command)]
        self._add(one_of("position"), as_list(holders))

    def add_files(self, paths: Iterable[str]) -> None:
        """Add the steps that name a file with the same base name as one of these."""
        if names := set(map(basename, paths)) - self._names:
            self._names |= names
            self._add(*naming_any(names))

    def add_inputs(self, references: Iterable[str]) -> None:
        """Add the steps that have one of these bodies."""
        self._add(*having_any(references))

    def add_run(self, run: str) -> None:
        self._add("run = ?", self._run_keys[run])

    def take(self, before: float) -> Iterator[tuple[str, str]]:
        """Give each step's id and run, up to a time. Steps may be added meanwhile."""
        while self._queue and self._queue[0][0] < before:
            time, position, node_id, key = heapq.heappop(self._queue)
            if (time, position) > self._moment:
                self._moment = time, position
                self._lookup.positions[node_id] = position
                yield node_id, self._runs[key]
        self._moment = max(self._moment, (before, -1))

    def _add(self, condition: str, parameter: object) -> None:
        sql = f"""SELECT printf('[%d,%d,%s,%d]', time, position, id, run) AS item FROM nodes
            WHERE role = 'step' AND {condition} AND +time >= ?"""
        for time, position, node_id, key in self._index.column(sql, parameter, self._moment[0]):
            if key in self._runs:
                heapq.heappush(self._queue, (time, position, node_id, key))
