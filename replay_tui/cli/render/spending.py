"""Runs and their costs as tables."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len

from replay_tui.api.glyphs import CHECK_GLYPHS
from replay_tui.api.results.history import RunSummary, Spending, Total
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, dollars, one_line, short_duration, short_number
from replay_tui.cli.output import dim, styled, terminal_width
from replay_tui.cli.render.columns import fitted

_GAP = "  "
_WIDEST_NAME = 28
_NARROWEST_MAIN = 24
_WIDTH_IN_A_PIPE = 160


class _Column(NamedTuple):
    """The `main` column takes the width that the others leave."""

    heading: str
    cells: list[str]
    kind: Literal["main", "name", "number"] = "name"

    @property
    def width(self) -> int:
        return max(map(cell_len, (self.heading, *self.cells)))


def run_lines(snapshot: Snapshot, spending: Spending) -> Iterator[str]:
    runs = _under_their_parents(spending.runs)
    agents = [run.agent for run in runs]
    columns = [
        _Column("Run", [one_line(snapshot.short_run_name(run.id)) for run in runs]),
        _Column("Started", [f"{run.started_at:%Y-%m-%d}" if run.is_dated else "" for run in runs]),
        _Column("Title", [_title(run) for run in runs], "main"),
        _Column("Check", [CHECK_GLYPHS.get(run.last_check or "", "") for run in runs]),
        _Column("Cost", [dollars(run.cost_usd) for run in runs], "number"),
    ]
    extras = [
        _Column("Branch", [one_line(run.branch, _WIDEST_NAME) for run in runs]),
        _Column("Lines", [run.lines_changed for run in runs], "number"),
        _Column("Active", [_duration(run.active_ms) for run in runs], "number"),
        _Column("Agent", [one_line(a, _WIDEST_NAME) for a in agents if len(set(agents)) > 1]),
    ]
    yield from _table([*columns[:3], *_those_that_fit(extras, columns), *columns[3:]])
    yield from _total_lines(spending)


def group_lines(snapshot: Snapshot, spending: Spending) -> Iterator[str]:
    def name(key: str) -> str:
        if spending.by == "prompt" and key in snapshot:
            return one_line(snapshot[key].label)
        return one_line(key) or "(not known)"

    def tokens(heading: str, kind: str) -> _Column:
        counts = [short_number(getattr(each.usage, kind)) if each.usage else "" for each in groups]
        return _Column(heading, counts, "number")

    groups = list(spending.groups.values())
    yield from _table(
        [
            _Column(str(spending.by).capitalize(), list(map(name, spending.groups)), "main"),
            _Column("Runs", [f"{len(each.runs):,}" for each in groups], "number"),
            tokens("Input", "input"),
            tokens("Output", "output"),
            tokens("Cache read", "cache_read"),
            tokens("Cache write", "cache_write"),
            _Column("Cost", [dollars(each.cost_usd) for each in groups], "number"),
        ]
    )
    yield from _total_lines(spending)


def _under_their_parents(runs: list[RunSummary]) -> list[RunSummary]:
    """Put each sub-agent and fork after the run that it came from, and keep the order otherwise."""
    places = {run.id: place for place, run in enumerate(runs)}

    def lineage(run: RunSummary) -> list[int]:
        line = [places[run.id]]
        while (parent := places.get(runs[line[0]].parent)) is not None and parent not in line:
            line.insert(0, parent)
        return line

    return sorted(runs, key=lineage)


def _title(run: RunSummary) -> str:
    return (f"  {run.relation}: " if run.relation else "") + one_line(run.title)


def _duration(milliseconds: int | None) -> str:
    return short_duration(milliseconds) if milliseconds else ""


def _those_that_fit(extras: list[_Column], columns: list[_Column]) -> Iterator[_Column]:
    """Give the extra columns for which there is room, while the main one keeps a third."""
    room = terminal_width(_WIDTH_IN_A_PIPE) * 2 // 3 - _width_beside_main(columns)
    for extra in extras:
        if any(extra.cells) and extra.width + len(_GAP) <= room:
            room -= extra.width + len(_GAP)
            yield extra


def _width_beside_main(columns: Sequence[_Column]) -> int:
    return sum(each.width + len(_GAP) for each in columns if each.kind != "main")


def _table(columns: list[_Column]) -> Iterator[str]:
    """Align the columns. An empty one is left out."""
    shown = [column for column in columns if any(column.cells)]
    room = max(terminal_width(_WIDTH_IN_A_PIPE) - _width_beside_main(shown), _NARROWEST_MAIN)
    widths = [min(each.width, room) if each.kind == "main" else each.width for each in shown]

    def line(cells: Sequence[str]) -> str:
        padded = (
            cell.rjust(width) if column.kind == "number" else fitted(cell, width)
            for cell, width, column in zip(cells, widths, shown, strict=True)
        )
        return _GAP.join(padded).rstrip()

    if shown:
        yield dim(line([column.heading for column in shown]))
        yield from map(line, zip(*(column.cells for column in shown), strict=True))
        yield ""


def _total_lines(spending: Spending) -> Iterator[str]:
    total = spending.total
    facts = (
        count_of(len(total.runs), "run"),
        f"{short_duration(spending.active_ms)} active" if spending.active_ms else "",
        f"an estimated {dollars(total.cost_usd)} at list prices" if total.cost_usd else "",
    )
    yield styled(" · ".join(filter(None, facts)), bold=True)
    yield from map(dim, _left_out(total))


def _left_out(total: Total) -> Iterator[str]:
    if total.unpriced_tokens:
        models = one_line(", ".join(total.unpriced_models), 200) or "a model that is not named"
        yield f"No price is known for {short_number(total.unpriced_tokens)} tokens of {models}."
    if total.runs_without_usage:
        yield f"No usage was recorded for {count_of(total.runs_without_usage, 'run')}."
