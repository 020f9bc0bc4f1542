"""Small pieces that several panes share."""

import re
from collections.abc import Callable, Iterable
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


def glyph(node: Node, palette: Palette) -> Text:
    mark = glyph_of(node)
    styles = {"✓": palette.success, "✗": palette.error + BOLD, "?": palette.warning}
    styles |= {"↳": palette.accent, "›": palette.primary + BOLD}
    return Text(mark, styles.get(mark, palette.muted))


def step_text(node: Node, palette: Palette, width: int = 1000, *, aligned: bool = False) -> Text:
    """Draw a step's glyph and label. If it is cut, the file's name and the outcome stay."""
    label = one_line(node.label, 400)
    text = Text.assemble(glyph(node, palette), " ")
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
        body = _with_shorter_path(body, one_line(node.files[0], 400), room)
    is_bookkeeping = node.kind == "other" and not went_wrong(node)
    text += fitted(Text(body, palette.muted if is_bookkeeping else ""), room)
    return fitted(text + _outcome(outcome, node, palette), width)


def _outcome(outcome: str, node: Node, palette: Palette) -> Text:
    text = Text(outcome, palette.error if went_wrong(node) else palette.muted)
    text.highlight_regex(r"\+\d+", palette.success)
    text.highlight_regex(r"−\d+", palette.error)
    return text


def _with_shorter_path(body: str, path: str, room: int) -> str:
    folders = path.split("/")
    for dropped in range(1, len(folders)):
        if cell_len(body) <= room:
            break
        shorter = "…/" + "/".join(folders[dropped:])
        body, path = body.replace(path, shorter, 1), shorter
    return body


def fitted(text: Text, width: int, *, pad: bool = False) -> Text:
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
