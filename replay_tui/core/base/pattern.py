"""A regular expression that a user or a model wrote.

RE2 runs it, in linear time, so that no pattern can make the program hang.
"""

from functools import cached_property
from itertools import takewhile

import re2

_LONGEST_START = 40


class InvalidPattern(ValueError):
    """RE2 does not accept a pattern. The message is RE2's reason."""


class Pattern:
    """A regular expression that looks at one line at a time."""

    def __init__(self, source: str) -> None:
        options = re2.Options()
        options.never_nl, options.log_errors = True, False
        try:
            self._plain = re2.compile(_encoded(source), options)
        except re2.error as error:
            raise InvalidPattern(error.args[0].decode(errors="replace")) from None
        self._by_line = re2.compile(_encoded(f"(?m){source}"), options)

    def is_in(self, text: str) -> bool:
        """Tell whether some line of the text holds a match."""
        return bool(text and self._by_line.search(_encoded(text.replace("\r\n", "\n"))))

    def is_in_line(self, line: str) -> bool:
        """Tell whether one line, which may be empty, holds a match."""
        return bool(self._plain.search(_encoded(line)))

    def starts(self, line: str) -> bool:
        return bool(self._plain.match(_encoded(line)))

    @cached_property
    def first_words(self) -> list[str]:
        """List the words with which every match begins, as far as RE2 can tell."""
        try:
            lowest, highest = self._plain.possiblematchrange(_LONGEST_START)
        except re2.error:
            return []
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(lowest, highest, strict=False))
        return bytes(byte for byte, _ in shared).decode(errors="ignore").split()


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
