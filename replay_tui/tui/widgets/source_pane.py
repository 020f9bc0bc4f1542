"""A file's lines beside a gutter that names their steps. Only the rows in view are drawn."""

from bisect import bisect_left
from itertools import groupby
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text
from textual.binding import Binding, BindingType

from replay_tui.api.results.blame import BlamedLine, Place
from replay_tui.tui.background import in_background
from replay_tui.tui.code_listing import ListedFile
from replay_tui.tui.open_file import OpenFile
from replay_tui.tui.render.code import check_sign, match_sign, run_colour
from replay_tui.tui.render.parts import fitted
from replay_tui.tui.render.safe import highlighted, source_line
from replay_tui.tui.themes import Palette, palette_of
from replay_tui.tui.widgets.row_list import RowList

# Colouring must start at the top of a file, and beyond this much it takes seconds.
_MOST_COLOURED_CHARACTERS = 400_000
_COLUMNS_PER_KEY = 16
_ROWS_ABOVE_A_STOP = 3


class _Row(NamedTuple):
    line: BlamedLine
    """For a removed line: the number of the line after it, and the step that removed it."""
    was_at: Place | None = None
    """Where a removed line stood."""

    @property
    def number(self) -> int:
        return self.line.line

    @property
    def is_removed(self) -> bool:
        return self.was_at is not None


class SourcePane(RowList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "shift(-1)", "scroll left", show=False),
        Binding("right,l", "shift(1)", "scroll right", show=False),
    ]

    class Moved(RowList.Moved):
        pass

    def __init__(self) -> None:
        super().__init__(id="source")
        self.file: OpenFile | None = None
        self._rows: list[_Row] = []
        self._coloured: list[Text] = []
        self._marked: set[int] = set()
        self._sign = ""
        self._name_width = self._left = 0

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._colour())

    @property
    def line(self) -> BlamedLine | None:
        return self._rows[self.cursor].line if self._rows else None

    @property
    def removed_from(self) -> Place | None:
        """Give the place that the cursor's line had, if the range removed it."""
        return self._rows[self.cursor].was_at if self._rows else None

    @property
    def number(self) -> int:
        return self._rows[self.cursor].number if self._rows else 0

    def clear(self, placeholder: str = "") -> None:
        self.file, self._rows, self._coloured, self.placeholder = None, [], [], placeholder
        self._left = 0
        self.workers.cancel_group(self, "colour")
        self.set_count(0)

    def show(self, file: OpenFile, listed: ListedFile, sign: str) -> None:
        """Show a file with a listing's marks. The cursor keeps its line's number."""
        lines, number, before = file.source.blame.lines, self.number, self.file
        rows = [
            _Row(
                BlamedLine(at, text, None, each.step if each.step in file.labels else None, None),
                Place(each.old_path, number),
            )
            for at, each in listed.removed.items()
            for number, text in enumerate(each.lines, each.old_start)
        ]
        rows += map(_Row, lines)
        rows.sort(key=lambda row: row.number)
        is_same = rows == self._rows
        self.file, self._rows, self.placeholder = file, rows, "The file is empty."
        self._marked = {number for span in listed.spans for number in span}
        self._sign = sign if listed.spans else ""
        self._name_width = max((cell_len(each.name) for each in file.labels.values()), default=0)
        self.shift_rows(len(rows), self.cursor if is_same else self._index_of(number))
        if not (before and [e.text for e in before.source.blame.lines] == [e.text for e in lines]):
            self._coloured = []
            self._colour()

    def go_to(self, number: int) -> None:
        """Go to a line, and show it near the top with what was removed before it."""
        top = bisect_left(self._rows, number, key=lambda row: row.number)
        self.move_to(self._index_of(number) if number in self._marked else top)
        self.prefer_top(top - _ROWS_ABOVE_A_STOP)

    def block_starts(self) -> list[int]:
        """List the lines at which another step's lines begin."""
        lines = (row.line for row in self._rows if row.line.step)
        return [next(block).line for _, block in groupby(lines, key=lambda line: line.step)]

    def _scroll(self, top: int) -> None:
        super()._scroll(top)
        # Textual leaves a scrollbar at the top if it appears only after the scrolling.
        self.vertical_scrollbar.position = self.scroll_y

    def _index_of(self, number: int) -> int:
        return max(bisect_left(self._rows, number + 1, key=lambda row: row.number) - 1, 0)

    def _colour(self) -> None:
        if self.file is None:
            return
        blame, palette = self.file.source.blame, palette_of(self.app)

        def colour() -> list[Text]:
            texts = [line.text for line in blame.lines]
            if sum(map(len, texts)) > _MOST_COLOURED_CHARACTERS:
                return []
            return highlighted(texts, Syntax.guess_lexer(blame.path), palette)

        def take(coloured: list[Text]) -> None:
            self._coloured = coloured
            self.refresh()

        in_background(self, "colour", colour, take, self.log.error)

    def action_shift(self, direction: int) -> None:
        in_view = self._rows[self.scroll_offset.y :][: self.size.height]
        longest = max((len(source_line(row.line.text)) for row in in_view), default=0)
        left = self._left + direction * _COLUMNS_PER_KEY
        if left >= 0 and (direction < 0 or left < longest):
            self._left = left
            self.refresh()

    def draw_row(self, index: int, width: int, palette: Palette) -> Text:
        line, is_removed = self._rows[index].line, self._rows[index].is_removed
        number = line.line
        sign, background = Text(" " * len(self._sign)), Style()
        if is_removed:
            sign, background = Text("−", palette.error), palette.removed
        elif number in self._marked:
            sign, background = Text(self._sign, palette.success), palette.added
        is_coloured = not is_removed and number <= len(self._coloured)
        code = self._coloured[number - 1] if is_coloured else Text(source_line(line.text))
        figures = f"{'' if is_removed else number:>{len(str(self._rows[-1].number))}} "
        gutter = Text.assemble((figures, palette.faint), self._step_column(index, palette))
        if self._sign and not sign.plain.strip():
            gutter.stylize(palette.faint)
        body = Text.assemble(sign, " " if sign else "", code[self._left :])
        body.stylize_before(background if index != self.cursor else "")
        room = width - gutter.cell_len
        body.append(" " * max(room - body.cell_len, 0), background if index != self.cursor else "")
        return gutter + fitted(body, room)

    def _step_column(self, index: int, palette: Palette) -> Text:
        """Draw the step where its lines begin, and at the top of the view. A bar continues it."""
        line, width = self._rows[index].line, self._name_width
        if not (self.file and width):
            return Text()
        if line.step is None:
            return Text(f"{'':{width}}  {match_sign(line)} ", palette.warning)
        above = self._rows[index - 1].line if index > self.scroll_offset.y else None
        label = self.file.labels[line.step]
        name = Text("│" if above and above.step == line.step else label.name)
        name.stylize(run_colour(label.run_rank, palette))
        name.align("right", width)
        check = check_sign(self.file.source.check_after(line.step), palette)
        return Text.assemble(name, " ", check, (match_sign(line), palette.warning), " ")
