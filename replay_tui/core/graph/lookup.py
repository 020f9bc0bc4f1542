"""Looking up single nodes in the index.

Each query fetches a page of nodes, since callers soon ask for the neighbours too.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from replay_tui.core.graph.index import Index
from replay_tui.core.graph.sql import quoted

_PAGE = 256
Direction = Literal["source", "target"]


class NumberAndTime(NamedTuple):
    number: int
    """In its run, or 0."""
    time: int


class Lookup:
    """Caches what the index has answered about nodes and their edges."""

    def __init__(self, index: Index, is_empty: bool) -> None:
        self._index = index
        self.positions: dict[str, int] = {}
        """Those that are known so far."""
        self._has_every_position = is_empty
        self._numbers_and_times: dict[int, Sequence[int]] = {}
        self._edges: dict[tuple[Direction, int], dict[int, list[tuple[str, str]]]] = {}

    def position(self, node_id: str) -> int | None:
        position = self.positions.get(node_id)
        if position is None and not self._has_every_position:
            position = self._index.value("SELECT position FROM nodes WHERE id = ?", quoted(node_id))
            if position is not None:
                self.ids_where("position BETWEEN ? AND ?", *_page_of(position))
        return position

    def ids_where(self, condition: str, *parameters: object, order: str = "position") -> list[str]:
        """Give the ids of the nodes that meet a condition, and keep their positions."""
        rows = f"SELECT id || ',' || position AS item FROM nodes WHERE {condition}"
        flat = self._index.column(f"{rows} ORDER BY {order}", *parameters)
        ids = flat[::2]
        self.positions.update(zip(ids, flat[1::2], strict=True))
        return ids

    def every_id(self) -> list[str]:
        ids = self.ids_where("true")
        self._has_every_position = True
        return ids

    def number_and_time(self, position: int) -> NumberAndTime:
        if position not in self._numbers_and_times:
            item = "printf('[%d,[%d,%d]]', position, number, time)"
            sql = f"SELECT {item} AS item FROM nodes WHERE position BETWEEN ? AND ?"
            self._numbers_and_times.update(self._index.column(sql, *_page_of(position)))
        return NumberAndTime(*self._numbers_and_times[position])

    def neighbours(self, position: int, end: Direction, kind: str) -> list[str]:
        """Give the far ends of the edges whose `end` is this node, oldest edge first."""
        page = self._edges.get((end, position // _PAGE))
        if page is None:
            far, page = "target" if end == "source" else "source", {}
            sql = f"""SELECT printf('[%d,%s,%s]', {end}, kind, id) AS item
                FROM edges JOIN nodes ON position = {far}
                WHERE {end} BETWEEN ? AND ? ORDER BY sequence"""
            for near, edge_kind, node_id in self._index.column(sql, *_page_of(position)):
                page.setdefault(near, []).append((edge_kind, node_id))
            self._edges[end, position // _PAGE] = page
        return [node_id for edge_kind, node_id in page.get(position, ()) if edge_kind == kind]

    def add_neighbour(self, position: int, end: Direction, kind: str, node_id: str) -> None:
        if (page := self._edges.get((end, position // _PAGE))) is not None:
            page.setdefault(position, []).append((kind, node_id))

    def forget_numbers_and_edges(self) -> None:
        self._numbers_and_times.clear()
        self._edges.clear()


def _page_of(position: int) -> tuple[int, int]:
    first = position - position % _PAGE
    return first, first + _PAGE - 1
