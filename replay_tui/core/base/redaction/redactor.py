"""Redacting texts and JSON values, without searching any text twice."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from operator import is_
from typing import TYPE_CHECKING, Any

from replay_tui.core.base.redaction import values
from replay_tui.core.base.redaction.cache import RecentTexts

if TYPE_CHECKING:
    from replay_tui.core.base.redaction.scanner import Scanner

MARK = "[REDACTED]"

_SHORTEST_SEARCHED = 8
_SHORTEST_SEARCHED_ALONE = 200
_BETWEEN_TEXTS = "\n;\n"
_MOST_PLAIN_KEYS = 5000
_SCALARS = frozenset({int, float, bool, type(None)})
# A PEM file in base64 starts with `LS0t`, and a vendor's token has a `-` or `_` near its start.
_BINARY_START = re.compile(r"(?!LS0t)[A-Za-z0-9+/]{100}")


class Redactor:
    """Replaces secrets with `[REDACTED]`. A text keeps its number of lines.

    Use one for a whole transcript: a secret seen once is then replaced wherever it recurs.
    """

    def __init__(self) -> None:
        self._recent = RecentTexts()
        self._plain_keys: set[str] = set()

    @cached_property
    def _scanner(self) -> "Scanner":
        # A command that writes nothing should not wait for the patterns.
        from replay_tui.core.base.redaction.scanner import Scanner

        return Scanner()

    @property
    def learned(self) -> int:
        """Count the secrets that have been remembered so far."""
        return self._scanner.learned

    def text(self, text: str) -> str:
        """Redact a text. If it holds no secret, the same object is returned."""
        if len(text) < _SHORTEST_SEARCHED:
            return text
        redacted = self._recent.get(text)
        if redacted is None:
            redacted = self._search(text)
            self._recent.put(text, redacted)
        return redacted

    def value(self, value: Any) -> Any:
        """Give a redacted copy of a JSON value or, if it holds no secret, the same object."""
        learned = self.learned
        short_texts: list[str] = []
        is_clean = self._is_clean([value], short_texts)
        if is_clean and not self._scanner.may_find(_encoded(_BETWEEN_TEXTS.join(short_texts))):
            return value
        redacted = self._value(value)
        # A secret that one field gave away may stand bare in an earlier one.
        return redacted if self.learned == learned else self._value(value)

    def _search(self, text: str) -> str:
        data = _encoded(text)
        spans = self._scanner.find(data)
        if not spans:
            return text
        if self._learn(data[start:end] for start, end in spans):
            spans = self._scanner.find(data)
        return _replaced(data, spans).decode("utf-8", "surrogatepass")

    def _learn(self, secrets: Iterable[bytes]) -> bool:
        is_new = self._scanner.learn(secrets)
        if is_new:
            self._recent.clear()
            self._plain_keys.clear()
        return is_new

    def _is_clean(self, items: Iterable[Any], short_texts: list[str]) -> bool:
        """Tell quickly whether JSON values are free of secrets, apart from their short texts.

        Those are added to `short_texts`, since one search of all is far faster than one of each.
        """
        for item in items:
            kind = type(item)
            if kind is str:
                if len(item) < _SHORTEST_SEARCHED_ALONE:
                    short_texts.append(item)
                elif not _is_binary(item) and self.text(item) is not item:
                    return False
            elif kind is dict:
                has_plain_keys = self._plain_keys.issuperset(item) or self._are_plain(item)
                if not (has_plain_keys and self._is_clean(item.values(), short_texts)):
                    return False
            elif kind is list:
                if not self._is_clean(["\n".join(item)] if _is_lines(item) else item, short_texts):
                    return False
            elif kind not in _SCALARS:
                return False
        return True

    def _are_plain(self, keys: Iterable[str]) -> bool:
        """Tell whether no key is a secret, or may say that its value is one."""
        if len(self._plain_keys) > _MOST_PLAIN_KEYS:
            self._plain_keys.clear()
        for key in set(keys) - self._plain_keys:
            if key == "value" or values.is_sensitive(key) or self.text(key) is not key:
                return False
            self._plain_keys.add(key)
        return True

    def _value(self, value: Any) -> Any:
        if isinstance(value, str):
            return value if _is_binary(value) else self.text(value)
        if isinstance(value, dict):
            return self._object(value)
        if not isinstance(value, list | tuple):
            return value
        if _is_lines(value):
            return self._lines(value)
        items = [self._value(item) for item in value]
        return value if all(map(is_, items, value)) else items

    def _object(self, fields: dict[str, Any]) -> dict[str, Any]:
        redacted = {
            self.text(key): self._field(_name_of(key, fields), item) for key, item in fields.items()
        }
        is_same = all(map(is_, (*redacted, *redacted.values()), (*fields, *fields.values())))
        return fields if is_same else redacted

    def _field(self, name: str, item: Any) -> Any:
        if isinstance(item, str) and "\n" not in item and values.is_secret(name, item):
            self._learn([_encoded(item)])
            return MARK
        return self._value(item)

    def _lines(self, items: Sequence[str]) -> Sequence[str]:
        """Redact strings as the lines of one text, since a key block may be spread over them."""
        text = "\n".join(items)
        redacted = self.text(text)
        if redacted is text:
            return items
        lines = iter(redacted.split("\n"))
        return ["\n".join(islice(lines, item.count("\n") + 1)) for item in items]


def _name_of(key: str, fields: dict[str, Any]) -> str:
    """Give a field's name, which in `{"name": "API_KEY", "value": …}` is not its key."""
    return str(fields.get("name", fields.get("key"))) if key == "value" else key


def _is_lines(items: Sequence[Any]) -> bool:
    return len(items) > 1 and set(map(type, items)) == {str}


def _is_binary(text: str) -> bool:
    """Tell whether a text is one long word of base64, such as an image or a signature."""
    return bool(_BINARY_START.match(text)) and not any(sign in text for sign in ' \n\\"_-:')


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _replaced(data: bytes, spans: list[tuple[int, int]]) -> bytes:
    """Put the mark in place of each span. Spans that overlap get one between them."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [data[done:start], MARK.encode()]
        done = max(done, end)
    return b"".join([*pieces, data[done:]])
