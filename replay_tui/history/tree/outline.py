"""A history as one tree: its sections in some order, with or without the headings of groups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from replay_tui.history.tree.groups import Group
from replay_tui.history.tree.rows import Row
from replay_tui.history.tree.sections import Section, Sections

_NO_RUN = Group("no run", "rest", "Steps of no run")


class Place(NamedTuple):
    """The position of a row in an outline. Places compare as their rows follow each other."""

    section: int
    row: int


class Outline:
    """The rows of a history, addressed by their places.

    Without `groups` it has everything, oldest first. With them it has a row for each group, and
    under it that group's runs. The project's row stands alone, since the others have its runs.
    """

    def __init__(
        self, sections: Sections, groups: Sequence[Group] = (), *, only_runs: bool = False
    ) -> None:
        self._source = sections
        self._sections: list[Section] = [] if groups else sections.oldest_first
        self._headings: dict[str, int] = {}
        self._heading_over: dict[int, int] = {}
        self._end_of_group: dict[int, int] = {}
        for group in groups:
            runs = () if group.kind == "project" else group.runs
            self._add_group(group, [sections.by_run[run.id] for run in runs])
        loose = [section for section in sections.oldest_first if not section.run]
        if groups and loose and not only_runs:
            self._add_group(_NO_RUN, loose)
        self._numbers = {section: number for number, section in enumerate(self._sections)}
        self.is_grouped = bool(groups)
        self.start, self.end = Place(0, 0), Place(len(self._sections), 0)

    def _add_group(self, group: Group, members: list[Section]) -> None:
        number = self._headings[group.id] = len(self._sections)
        self._sections += [Section(rows=[Row("group", group.id, 0, group=group)]), *members]
        self._heading_over |= dict.fromkeys(range(number + 1, len(self._sections)), number)
        if members:
            self._end_of_group[number] = len(self._sections)

    def __bool__(self) -> bool:
        return bool(self._sections)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self._source.rows, self._sections))

    def __getitem__(self, place: Place) -> Row:
        if self._is_run(place):
            return Row("run", self._sections[place.section].run, 0)
        return self._rows(place.section)[place.row]

    def group(self, row_id: str) -> Group | None:
        """Give the group that a row of this outline is the heading of."""
        place = self.find("group", row_id)
        return self[place].group if place else None

    def runs(self) -> list[Place]:
        return [Place(number, 0) for number, section in enumerate(self._sections) if section.run]

    def run_at(self, place: Place) -> str:
        return self._sections[place.section].run

    def latest(self) -> Place | None:
        """Give the first row of the section that began last, of those whose time is known."""
        project = self.group("project")
        undated = {run.id for run in project.runs if not run.is_dated} if project else ()
        for section in reversed(self._source.oldest_first):
            if section in self._numbers and section.run not in undated:
                return Place(self._numbers[section], 0)
        return None

    def last_in_section(self, place: Place) -> Place:
        return Place(place.section, len(self._rows(place.section)) - 1)

    def lay_out(self, place: Place) -> None:
        """Lay out a row's section now, so that no later look at it takes time."""
        self._rows(place.section)

    def find(self, kind: str, row_id: str) -> Place | None:
        if kind == "group":
            return Place(self._headings[row_id], 0) if row_id in self._headings else None
        section = self._source.by_run.get(row_id) if kind == "run" else self._source.of_node(row_id)
        if section is None or section not in self._numbers:
            return None
        if kind == "run":
            return Place(self._numbers[section], 0)
        self._source.rows(section)
        row = section.row_numbers.get((kind, row_id))
        return None if row is None else Place(self._numbers[section], row)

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
        if (row := self[place].parent) is not None:
            return Place(place.section, row)
        heading = self._heading_over.get(place.section)
        return None if heading is None else Place(heading, 0)

    def has_children(self, place: Place) -> bool:
        is_filled_group = place.section in self._end_of_group
        return is_filled_group or self._is_run(place) or self[place].end > place.row + 1

    def below(self, place: Place) -> list[Row]:
        rows = self._rows(place.section)
        return rows[place.row + 1 : rows[place.row].end]

    def after(self, place: Place, *, skip_children: bool) -> Place:
        if skip_children and place.section in self._end_of_group:
            return Place(self._end_of_group[place.section], 0)
        if not (skip_children and self._is_run(place)):
            rows = self._rows(place.section)
            row = max(rows[place.row].end if skip_children else 0, place.row + 1)
            if row < len(rows):
                return Place(place.section, row)
        return Place(place.section + 1, 0)

    def _is_run(self, place: Place) -> bool:
        return not place.row and bool(self._sections[place.section].run)

    def _rows(self, number: int) -> list[Row]:
        return self._source.rows(self._sections[number])
