"""A page's lines at one width, rendered piece by piece as far as they are wanted."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Sequence

from rich.console import Console, RenderableType
from textual.strip import Strip

from replay_tui.tui.render.parts import word_pattern

Seeking = Generator[None, None, int]
"""A search for a line. It yields after each piece that it renders, and returns the line's index."""

_LINES_OF_A_MATCH = 3
_LINES_ABOVE_A_MATCH = 2


class PageLines:
    def __init__(self, pieces: Iterable[RenderableType], console: Console, width: int) -> None:
        self.width = width
        self.lines: list[Strip] = []
        self._starts: list[int] = []
        self._unrendered = iter(pieces if width > 0 else ())
        self._console = console
        self._options = console.options.update(
            width=width, height=None, highlight=False, markup=False
        )

    def _render_piece(self) -> bool:
        piece = next(self._unrendered, None)
        if piece is not None:
            self._starts.append(len(self.lines))
            self.lines += map(Strip, self._console.render_lines(piece, self._options, pad=False))
        return piece is not None

    def render_to(self, count: int) -> None:
        while len(self.lines) < count and self._render_piece():
            pass

    def seek_end(self) -> Seeking:
        while self._render_piece():
            yield
        return len(self.lines)

    def seek_same_place(self, other: "PageLines", line: int) -> Seeking:
        """Find what is at a line of another rendering of this page, perhaps at another width."""
        if not line or not other._starts:
            return 0
        piece = bisect_right(other._starts, line) - 1
        while len(self._starts) <= piece + 1 and self._render_piece():
            yield
        start, end = [*self._starts[piece : piece + 2], len(self.lines), len(self.lines)][:2]
        return min(start + line - other._starts[piece], max(end - 1, start))

    def seek_words(self, words: Sequence[str], height: int) -> Seeking:
        """Find the top line of a view of the first place where most of the words meet."""
        patterns, most, best, line = list(map(word_pattern, words)), 0, 0, 0
        while most < len(patterns):
            self.render_to(line + 1)
            if line == len(self.lines):
                break
            first = max(line + 1 - _LINES_OF_A_MATCH, 0)
            text = "\n".join(strip.text for strip in self.lines[first : line + 1])
            found = [match.start() for pattern in patterns if (match := pattern.search(text))]
            if len(found) > most:
                most, best = len(found), first + text.count("\n", 0, min(found))
            line += 1
            yield
        return 0 if best + _LINES_OF_A_MATCH <= height else max(best - _LINES_ABOVE_A_MATCH, 0)
