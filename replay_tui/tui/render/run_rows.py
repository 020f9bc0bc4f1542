"""The rows of the run list: a group's heading, and a run's title with its facts in columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from replay_tui.api.glyphs import CHECK_GLYPHS
from replay_tui.api.results.history import Group, Grouping, RunSummary
from replay_tui.api.text import count_of, dollars, one_line, short_date, short_number
from replay_tui.tui.render.parts import fitted, outcome_style, spread
from replay_tui.tui.themes import BOLD, Palette

_GAP = "  "
_WIDEST_COLUMNS_SHARE = 0.2


@dataclass(frozen=True)
class _Column:
    """A fact of a run, which is shown only if that leaves titles at least `title_width` cells."""

    text_of: Callable[[RunSummary], str]
    title_width: int
    is_number: bool = False


def _check(run: RunSummary) -> str:
    return CHECK_GLYPHS[run.last_check or "none"]


def _lines(run: RunSummary) -> str:
    counts = (("+", run.lines_added), ("−", run.lines_removed))
    return " ".join(sign + short_number(count) for sign, count in counts if count)


def _time(run: RunSummary) -> str:
    return f"{run.started_at:%H:%M}" if run.is_dated else ""


def _date(run: RunSummary) -> str:
    return short_date(run.started_at) if run.is_dated else ""


_COLUMNS = {
    "branch": _Column(lambda run: one_line(run.branch), 30),
    "agent": _Column(lambda run: one_line(run.agent), 48),
    "date": _Column(_date, 32),
    "time": _Column(_time, 56),
    "check": _Column(_check, 20),
    "lines": _Column(_lines, 33, is_number=True),
    "cost": _Column(lambda run: dollars(run.cost_usd), 24, is_number=True),
}
_SAID_BY_HEADINGS: dict[Grouping | None, tuple[str, ...]] = {
    None: ("time",),
    "day": ("date",),
    "branch": ("branch", "time"),
    "checkout": ("time",),
}


class RunColumns:
    """The columns in which some runs differ, drawn equally wide on each of their rows."""

    def __init__(self, runs: Sequence[RunSummary], by: Grouping | None) -> None:
        self._widths: dict[str, int] = {}
        for name, column in _COLUMNS.items():
            texts = set(map(column.text_of, runs))
            if len(texts) > 1 and name not in _SAID_BY_HEADINGS[by]:
                self._widths[name] = max(map(cell_len, texts))

    def row(self, run: RunSummary, palette: Palette, width: int) -> Text:
        cells = [_cell(name, run, palette, room) for name, room in self._fitting(width).items()]
        title = Text(one_line(run.title), palette.muted if run.is_elsewhere else "")
        if run.is_elsewhere:
            title = Text.assemble(("↗ ", palette.warning), title)
        return spread(title, Text(_GAP).join(cells), width)

    def _fitting(self, width: int) -> dict[str, int]:
        """Give the width of each column that leaves enough room for titles."""
        widest = int(width * _WIDEST_COLUMNS_SHARE)
        widths = {name: min(wanted, widest) for name, wanted in self._widths.items()}
        for name in sorted(widths, key=lambda name: -_COLUMNS[name].title_width):
            if width - sum(widths.values()) - len(_GAP) * len(widths) < _COLUMNS[name].title_width:
                del widths[name]
        return widths


def _cell(name: str, run: RunSummary, palette: Palette, width: int) -> Text:
    column = _COLUMNS[name]
    text = column.text_of(run)
    if name == "branch" and cell_len(text) > width:
        # Many branches share a prefix such as `feature/` or their author's name.
        text = text.rpartition("/")[2]
    is_check = name == "check"
    cell = Text(text, outcome_style(text, palette, palette.faint) if is_check else palette.muted)
    if name == "lines":
        cell.highlight_regex(r"\+\S+", palette.success)
        cell.highlight_regex(r"−\S+", palette.error)
    if column.is_number:
        cell.align("right", width)
    return fitted(cell, width, pad=True)


def group_row(group: Group, palette: Palette, width: int) -> Text:
    style = palette.primary if group.kind == "project" else palette.secondary
    count = count_of(len(group.runs), "run") if group.runs or group.kind == "project" else ""
    totals = Text(" · ".join(filter(None, (count, dollars(group.cost_usd)))), style)
    return spread(Text(one_line(group.title), style + BOLD), totals, width)
