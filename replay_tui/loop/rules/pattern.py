"""A user's regular expression. RE2 runs it, so that no pattern can make a hook hang."""

import re
from functools import cached_property
from itertools import takewhile

import re2

from replay_tui.loop.policy.parsing import invalid_config

_LOOKS_AROUND = re.compile(r"\(\?<?[=!]")
_LONGEST_START = 40


class Pattern:
    """A regular expression that looks at one line at a time. `place` names it in an error."""

    def __init__(self, source: str, place: str) -> None:
        options = re2.Options()
        options.never_nl, options.log_errors = True, False
        try:
            self._plain = re2.compile(_encoded(source), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace")
            if _LOOKS_AROUND.search(source):
                cause = "a pattern cannot look ahead or behind, so write an `unless` for that"
            raise invalid_config(f"{place} is not a valid pattern: {cause}.") from None
        self._by_line = re2.compile(_encoded(f"(?m){source}"), options)

    def is_in(self, text: str) -> bool:
        """Tell whether some line of the text holds a match."""
        return bool(text and self._by_line.search(_encoded(text.replace("\r\n", "\n"))))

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
