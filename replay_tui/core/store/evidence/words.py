"""The tokens under which a text is indexed, and the query that finds a text among them.

In Latin, Greek and Cyrillic text a token is a word. In other scripts it is one character. The
index keeps no positions, so it only narrows a search: the text decides what matches.
"""

import re
from itertools import filterfalse

from replay_tui.core.store.evidence.bodies import cut

_LETTERS = "0-9a-zß-öø-ÿα-ωа-я"
_WORD = re.compile(f"[{_LETTERS}]+")
_CHARACTER = re.compile(rf"[^\x00-\x7f\s\ud800-\udfff{_LETTERS}]")
_INNER_WORD = re.compile(r"([A-Z])(?<=[a-z].)(?=([A-Za-z0-9]{2,40}))")
_SEPARATORS_TO_SPACES = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256))


def tokens_of(text: str) -> str:
    """Give a text's tokens with spaces between them, for FTS5's `ascii` tokenizer.

    The parts of a name count too, so that `CouponRate` finds `applyCouponRate`.
    """
    # Most words repeat, and splitting bytes is far quicker than any regular expression.
    data = cut(text).encode("utf-8", "replace").translate(_SEPARATORS_TO_SPACES)
    pieces = set(data.split())
    other_pieces = set(filterfalse(bytes.isascii, pieces))
    mixed_case = list(filterfalse(bytes.islower, pieces))
    tokens = [b" ".join(pieces - other_pieces if other_pieces else pieces).decode()]
    tokens += map("".join, _INNER_WORD.findall(b" ".join(mixed_case).decode()))
    if other_pieces:
        others = _lowered(b" ".join(other_pieces).decode())
        tokens += _WORD.findall(others)
        tokens += set(_CHARACTER.findall(others))
    return " ".join(tokens)


def query_for(text: str) -> str | None:
    """Give the FTS5 query for the bodies that may hold a text, or None if it has no token.

    A word is found from its start. A text in another script is found anywhere, so a word with
    which such a text begins may be the end of a longer one, and is left out.
    """
    text = _lowered(text)
    words = _WORD.findall(text)
    if _has_other_script(text) and _WORD.match(text):
        del words[0]
    terms = [f'"{token}"' for token in (*_CHARACTER.findall(text), *words[:-1])]
    terms += [f'"{word}"*' for word in words[-1:]]
    return " AND ".join(dict.fromkeys(terms)) or None


def format_1_query_for(text: str) -> str | None:
    """Give the query for the index of format 1, which has positions and knows only words."""
    words = _WORD.findall(text.lower())
    return f'"{" ".join(words)}"*' if words and not _has_other_script(text.lower()) else None


def _lowered(text: str) -> str:
    """Give the text in lower case, with one form of sigma wherever in a word it stands."""
    return text.lower().replace(
        "\N{GREEK SMALL LETTER FINAL SIGMA}", "\N{GREEK SMALL LETTER SIGMA}"
    )


def _has_other_script(text: str) -> bool:
    return any(map(str.isalnum, _CHARACTER.findall(text)))
