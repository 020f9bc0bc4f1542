"""Why one step depends on another, with the two pieces of evidence side by side."""

from collections.abc import Callable, Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.effects.actions import Action
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import number_beside, short_name
from replay_tui.core.model.edits import hunks_of, split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.grades import GLYPHS, Grade, Graded
from replay_tui.tui.highlight import ROLES, Highlight
from replay_tui.tui.render.diff import diff_lines
from replay_tui.tui.render.parts import step_text
from replay_tui.tui.render.safe import plain, plain_lines
from replay_tui.tui.themes import BOLD, Palette

_LINES_AROUND = 2
_NARROWEST_PAIR = 56


class _Pair:
    """Side by side, or one above the other where that would leave no room to read."""

    def __init__(self, left: RenderableType, right: RenderableType) -> None:
        self._sides = left, right

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width < _NARROWEST_PAIR:
            yield from self._sides
            return
        table = Table.grid(padding=(0, 3), expand=True)
        for _ in self._sides:
            table.add_column(ratio=1, overflow="fold")
        table.add_row(*self._sides)
        yield table


def grade_text(grade: Grade, palette: Palette) -> Text:
    style = getattr(palette, ROLES[grade])
    return Text(f"{GLYPHS[grade]} {grade:7}", style if grade == "order" else style + BOLD)


def reasons_page(
    graph: Graph,
    graded: Graded,
    marked: Highlight,
    action_of: Callable[[Node], Action],
    palette: Palette,
) -> Iterator[RenderableType]:
    for reason, via in zip(graded.reasons, graded.vias, strict=True):
        inherited = (f"  via {one_line(short_name(graph, via))}", palette.muted) if via else ""
        yield Text.assemble(
            grade_text(reason.grade, palette), "  ", one_line(reason.detail), inherited
        )
        later = (via or marked.origin) if marked.is_upstream else graded.id
        if reason.source in graph and later in graph:
            sides = ((reason.source, reason.earlier), (later, reason.later))
            yield _Pair(
                *(_side(graph, action_of(graph[i or ""]), quote, palette) for i, quote in sides)
            )
        yield Text()


def summary_page(graph: Graph, marked: Highlight, palette: Palette) -> Iterator[RenderableType]:
    yield plain(marked.title, BOLD)
    for graded in marked.graded.values():
        if graded.grade != "order":
            name = (f"{number_beside(graph, graded.id, marked.origin or ''):>7} ", palette.muted)
            why = (f"  {one_line(graded.reasons[0].detail)}", palette.muted)
            parts = (
                grade_text(graded.grade, palette),
                name,
                step_text(graph[graded.id], palette, 50),
                why,
            )
            yield Text.assemble(*parts, no_wrap=True, overflow="ellipsis")


def _side(graph: Graph, action: Action, quote: str, palette: Palette) -> Group:
    name = (one_line(short_name(graph, action.node.id)) + " ", palette.muted)
    title = Text.assemble(name, step_text(action.node, palette), no_wrap=True, overflow="ellipsis")
    return Group(title, *_excerpt(action, quote, palette))


def _excerpt(action: Action, quote: str, palette: Palette) -> Iterator[RenderableType]:
    """The quoted line among its neighbours, in the step's diff or in its output."""
    wanted = next((line.strip() for line in split_lines(quote) if line.strip()), "")
    places = [
        (line.text.strip() != wanted, line.sign == " ", index, hunk, edit.path)
        for edit in (action.edits if wanted else ())
        for hunk in hunks_of(edit)
        for index, line in enumerate(hunk)
        if wanted in line.text
    ]
    if places:
        *_, index, hunk, path = min(places, key=lambda place: place[:2])
        around = hunk[max(index - _LINES_AROUND, 0) : index + _LINES_AROUND + 1]
        yield from diff_lines(around, path, palette)
    elif wanted and wanted not in action.node.label:
        yield from plain_lines(
            "\n".join(split_lines(strip_escapes(quote))[: 2 * _LINES_AROUND + 1])
        )
