"""A file, or some lines of it, as a person types it."""

import re
from typing import NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import count_of

_PLACE = re.compile(r"(?s)(.*?)(?::([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]+)?)?")


class Place(NamedTuple):
    """A file, or some lines of it."""

    path: str
    first: int | None = None
    last: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Place":
        """Read `PATH[:LINE[-LINE]]`. A column after the line, as compilers print, is ignored."""
        match = _PLACE.fullmatch(text)
        if not match or not match[1].strip():
            raise InputError("Give a file, such as src/cart.py, src/cart.py:12 or src/cart.py:4-9.")
        first = int(match[2]) if match[2] else None
        return cls(match[1], first, int(match[3]) if match[3] else first)

    def within(self, count: int) -> slice:
        """Give the indexes of its lines in a file of `count` lines, or raise if there are none."""
        if self.first is None or self.last is None:
            return slice(0, count)
        if not 1 <= self.first <= count:
            size = count_of(count, "line")
            raise InputError(f"{self.path} has {size}, so it has no line {self.first}.")
        if self.last < self.first:
            raise InputError(f"The lines {self.first}-{self.last} end before they begin.")
        return slice(self.first - 1, self.last)
