"""Recorded text as renderables, in pieces small enough to draw as they scroll into view."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from markdown_it import MarkdownIt
from rich.ansi import AnsiDecoder
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Span, Text
from rich.theme import Theme

from replay_tui.api.text import ESCAPE_SEQUENCE, count_of, printable, split_lines, strip_escapes
from replay_tui.tui.themes import Palette

_LONGEST_LINE = 3_000
_MOST_LINES = 20_000
_LINES_AT_ONCE = 150
_LONGEST_MARKDOWN = 30_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,60}m")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


def _clipped(line: str) -> str:
    """Keep only both ends of a very long line."""
    if len(line) <= _LONGEST_LINE:
        return line
    kept = _LONGEST_LINE // 2
    return f"{line[:kept]} … {len(line) - 2 * kept:,} more characters … {line[-kept:]}"


def plain(text: str, style: Style | str = "") -> Text:
    return Text(printable(_clipped(text)), style)


def shown_lines(text: str) -> list[str]:
    """Split a text into lines. Of very many, keep only the first and the last."""
    lines = split_lines(text.replace("\r\n", "\n"))
    if len(lines) <= _MOST_LINES:
        return lines
    kept = _MOST_LINES // 2
    gap = f"… {count_of(len(lines) - 2 * kept, 'more line')}: y copies them all …"
    return [*lines[:kept], gap, *lines[-kept:]]


def plain_lines(text: str, style: Style | str = "") -> Iterator[Text]:
    return (plain(line, style) for line in shown_lines(strip_escapes(text)))


def terminal_output(output: str) -> Iterator[Text]:
    """Draw a program's output with its colours. Every other escape sequence is dropped."""
    decoder = AnsiDecoder()
    for line in shown_lines(output):
        # A progress bar redraws its line after a carriage return. The last drawing is what stays.
        visible = _clipped(line.rstrip("\r").rpartition("\r")[2])
        text = decoder.decode_line("".join(_colours_only(visible)))
        text.spans = [Span(s.start, s.end, _harmless(s.style)) for s in text.spans]
        yield text


def _colours_only(line: str) -> Iterator[str]:
    position = 0
    for sequence in ESCAPE_SEQUENCE.finditer(line):
        yield printable(line[position : sequence.start()])
        if _COLOUR_CODE.fullmatch(sequence[0]):
            yield sequence[0]
        position = sequence.end()
    yield printable(line[position:])


def _harmless(style: Style | str) -> Style:
    """Strip a style of blinking, and of the ways of hiding text."""
    if isinstance(style, str):
        return Style()
    colour = None if style.color == style.bgcolor else style.color
    return Style(color=colour, bgcolor=style.bgcolor, bold=style.bold, underline=style.underline)


def source_line(line: str) -> str:
    return printable(_clipped(line.removesuffix("\r"))).expandtabs(4)


def highlighted(lines: Iterable[str], language: str, palette: Palette) -> list[Text]:
    code = list(map(source_line, lines))
    theme = "ansi_dark" if palette.is_dark else "ansi_light"
    text = Syntax("", language or "text", theme=theme).highlight("\n".join(code))
    return list(text.split("\n", allow_blank=True))[: len(code)]


def highlighted_lazily(lines: Sequence[str], language: str, palette: Palette) -> Iterator[Text]:
    """Colour code a batch at a time, so that lines which are never in view cost nothing."""
    for start in range(0, len(lines), _LINES_AT_ONCE):
        yield from highlighted(lines[start : start + _LINES_AT_ONCE], language, palette)


class _PlainHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, "bold")


class _PlainCodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme=self.theme, word_wrap=True, padding=(0, 0, 0, 2))


class _Markdown(Markdown):
    """Markdown that keeps line breaks and what looks like HTML, and has no clickable link."""

    elements: ClassVar[dict[str, Any]] = Markdown.elements | {
        "heading_open": _PlainHeading,
        "fence": _PlainCodeBlock,
        "code_block": _PlainCodeBlock,
    }

    def __init__(self, text: str, palette: Palette) -> None:
        super().__init__("", "ansi_dark" if palette.is_dark else "ansi_light", hyperlinks=False)
        self.parsed = _PARSER.parse(text)
        self._palette = palette
        for token in (child for parent in self.parsed for child in parent.children or ()):
            # An entity such as `&#27;` has become a character by now.
            token.content = printable(token.content)
            if token.type == "softbreak":
                token.type = "hardbreak"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        with console.use_theme(Theme({"markdown.code": self._palette.secondary})):
            yield from list(super().__rich_console__(console, options))


def markdown(text: str, palette: Palette) -> Iterator[Markdown | Text]:
    if len(text) > _LONGEST_MARKDOWN:
        yield from plain_lines(text)
    else:
        yield _Markdown(printable(strip_escapes(text)), palette)
