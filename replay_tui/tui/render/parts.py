"""Small pieces that several panes share."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.style import Style
from rich.table import Table
from rich.text import Text

from replay_tui.api.glyphs import glyph_of
from replay_tui.api.results.nodes import Node, went_wrong
from replay_tui.api.text import one_line
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

Page = Iterator[RenderableType]
"""The pieces of a page, which are made only as they scroll into view."""

_VERB = re.compile(r"(Read|Edit|Write|Delete|Move|Search|Agent) ")
_ENDING = re.compile(
    r"(?: \+\d+)?(?: −\d+)?$|: (?:\d+ (?:fail|pass|error)\w*|exit -?\d+|failed|outcome unknown"
    r"|refused by [\w' ]+|stopped by the guard \S+|cancelled, as another call failed)$"
)
_VERB_WIDTH = 7


@dataclass(frozen=True)
class OneLine:
    """A line that is drawn once its width is known."""

    draw: Callable[[int], Text]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.draw(options.max_width)


class SideBySide:
    """Renderables in columns or, in less than the `narrowest` width, one above the other."""

    def __init__(self, *sides: RenderableType, narrowest: int) -> None:
        self._sides, self._narrowest = sides, narrowest

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width < self._narrowest:
            yield from self._sides
            return
        table = Table.grid(padding=(0, 3), expand=True)
        for _ in self._sides:
            table.add_column(ratio=1, overflow="fold")
        table.add_row(*self._sides)
        yield table


def outcome_style(sign: str, palette: Palette, otherwise: Style) -> Style:
    """Give the colour of `✓`, `✗` or `?`."""
    styles = {"✓": palette.success, "✗": palette.error + BOLD, "?": palette.warning}
    return styles.get(sign, otherwise)


def _glyph(node: Node, palette: Palette) -> Text:
    sign = glyph_of(node)
    kinds = {"↳": palette.accent, "›": palette.primary + BOLD}
    return Text(sign, outcome_style(sign, palette, otherwise=kinds.get(sign, palette.muted)))


def step_text(node: Node, palette: Palette, width: int = 1000, *, aligned: bool = False) -> Text:
    """Draw a step's glyph and label. If it is cut, the file's name and the outcome stay."""
    label = one_line(node.label, 400)
    text = Text.assemble(_glyph(node, palette), " ")
    if node.is_fix:
        return fitted(text.append(f"fix: {label}", palette.accent), width)
    if not node.is_action or not node.kind:
        style = {"prompt": palette.primary, "message": palette.muted}.get(node.kind, Style())
        return fitted(text.append(label, style), width)
    verb = _VERB.match(label) if node.kind != "command" else None
    if verb or (aligned and node.kind == "command"):
        word = verb[1] if verb else "Run"
        text.append(f"{word} ".ljust(_VERB_WIDTH if aligned else 0), palette.secondary)
        label = label[verb.end() if verb else 0 :]
    ending = _ENDING.search(label)
    body, outcome = (label[: ending.start()], ending[0]) if ending else (label, "")
    room = width - text.cell_len - cell_len(outcome)
    if node.kind in ("read", "edit") and node.files:
        path = one_line(node.files[0], 400)
        room_for_path = room - (cell_len(body) - cell_len(path))
        body = body.replace(path, without_first_folders(path, room_for_path), 1)
    is_bookkeeping = node.kind == "other" and not went_wrong(node)
    text += fitted(Text(body, palette.muted if is_bookkeeping else ""), room)
    return fitted(text + _outcome(outcome, node, palette), width)


def _outcome(outcome: str, node: Node, palette: Palette) -> Text:
    text = Text(outcome, palette.error if went_wrong(node) else palette.muted)
    text.highlight_regex(r"\+\d+", palette.success)
    text.highlight_regex(r"−\d+", palette.error)
    return text


def without_first_folders(path: str, width: int) -> str:
    """Drop a path's first folders until it fits. Its file's name stays, even if that does not."""
    parts = path.split("/")
    forms = [path, *("/".join(["…", *parts[start:]]) for start in range(1, len(parts)))]
    return next((form for form in forms if cell_len(form) <= width), forms[-1])


def shortened_path(path: str, width: int) -> str:
    """Cut a path to a width by dropping its first folders, and then the start of its last part."""
    shorter = without_first_folders(path, width)
    return shorter if cell_len(shorter) <= width else f"…{path[1 - max(width, 2) :]}"


def fitted(text: Text, width: int, *, pad: bool = False) -> Text:
    """Give a copy of a text that is cut to a width, with an ellipsis."""
    text = text.copy()
    text.truncate(max(width, 1), overflow="ellipsis", pad=pad)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Put a text at each end of a line. If they do not fit, the left one is cut."""
    if not right:
        return fitted(left, width)
    return Text.assemble(fitted(left, width - right.cell_len - 2, pad=True), "  ", right)


def heading(title: str, palette: Palette) -> Text:
    return plain("\n" + title, palette.primary + BOLD)


def facts_table(facts: Iterable[tuple[str, str]], palette: Palette) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, max_width=16)
    table.add_column(overflow="fold")
    for name, value in facts:
        table.add_row(plain(name, palette.muted), plain(value))
    return table


def underline(text: Text, words: Iterable[str], palette: Palette) -> Text:
    for word in words:
        text.highlight_regex(word_pattern(word), palette.match)
    return text


def word_pattern(word: str) -> re.Pattern[str]:
    """Match a searched word or phrase in any case, also where a phrase is wrapped."""
    return re.compile(r"\s+".join(map(re.escape, word.split())), re.IGNORECASE)
