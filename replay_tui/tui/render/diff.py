"""An edit as a coloured diff."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style
from rich.text import Text

from replay_tui.api.results.evidence import DiffLine, Edit, hunks_of
from replay_tui.tui.render.parts import Page
from replay_tui.tui.render.safe import highlighted_lazily, plain
from replay_tui.tui.themes import Palette


@dataclass(frozen=True)
class _Line:
    """A line of a diff. It wraps beside its gutter, and its background runs to the edge."""

    gutter: Text
    code: Text
    background: Style

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(options.max_width - self.gutter.cell_len, 4)
        for index, piece in enumerate(self.code.wrap(console, room, overflow="fold")):
            gutter = Text(" " * self.gutter.cell_len) if index else self.gutter
            line = Text.assemble(gutter, piece, style=self.background, no_wrap=True)
            line.truncate(options.max_width, pad=True)
            yield line


def diff(edit: Edit, palette: Palette) -> Page:
    hunks = hunks_of(edit)
    if not hunks:
        gone = f"It was moved to {edit.moved_to}." if edit.moved_to else "The file was deleted."
        same = (
            "No line changed, except perhaps a secret that was replaced."
            if edit.is_redacted
            else "No line changed."
        )
        yield plain(gone if edit.action == "delete" else same, palette.muted)
    yield from diff_hunks(hunks, edit.path, palette)


def diff_hunks(hunks: Sequence[Sequence[DiffLine]], path: str, palette: Palette) -> Page:
    for index, hunk in enumerate(hunks):
        if index:
            yield Text("⋯", palette.faint)
        yield from diff_lines(hunk, path, palette)


def diff_lines(lines: Sequence[DiffLine], path: str, palette: Palette) -> Page:
    digits = len(str(max((line.number or 0 for line in lines), default=0) or ""))
    language = PurePosixPath(path).suffix.removeprefix(".")
    backgrounds = {"+": palette.added, "-": palette.removed, " ": Style()}
    coloured = highlighted_lazily([line.text for line in lines], language, palette)
    for line, code in zip(lines, coloured, strict=False):
        number = f"{line.number or '':>{digits}} " if digits else ""
        sign = palette.success if line.sign == "+" else palette.error
        gutter = Text.assemble((number, palette.faint), (f"{line.sign} ", sign))
        yield _Line(gutter, code, backgrounds[line.sign])
