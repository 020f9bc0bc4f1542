"""Finding the secrets in a text, with one pass over a text that holds none.

The patterns are RE2's: it tries all of them at once, and in linear time whatever the text.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import re2

from replay_tui.core.base.redaction import private_keys, values
from replay_tui.core.base.redaction.rules import RULES, Rule, Span

_SHORTEST_LEARNED, _LONGEST_LEARNED = 12, 500
_MOST_LEARNED = 1000
_LONGEST_SEARCHED_AGAIN = 300


class Scanner:
    """Finds secrets by the rules, and also those that it has been taught. No span holds an LF."""

    def __init__(self) -> None:
        self._matching_rules = _all_rules().Match
        self._secrets: list[bytes] = []
        self._any_secret: Any = None

    @property
    def learned(self) -> int:
        return len(self._secrets)

    def may_find(self, text: bytes) -> bool:
        return bool(self._matching_rules(text) or (self._secrets and self._find_learned(text)))

    def find(self, text: bytes) -> list[Span]:
        spans: list[Span] = []
        for index in self._matching_rules(text) or ():
            is_rule = index < len(RULES)
            spans += _apply(RULES[index], text) if is_rule else private_keys.find(text)
        if self._secrets:
            spans += self._find_learned(text)
        return spans

    def learn(self, secrets: Iterable[bytes]) -> bool:
        """Remember the secrets that could be nothing else, and tell whether any was new."""
        before = self.learned
        for secret in secrets:
            has_room = self.learned < _MOST_LEARNED
            if has_room and secret not in self._secrets and _is_distinctive(secret):
                self._secrets.append(secret)
        if self.learned > before:
            self._any_secret = None
        return self.learned > before

    def _find_learned(self, text: bytes) -> list[Span]:
        if self._any_secret is None:
            self._any_secret = _pattern_set(map(re2.escape, self._secrets))
        return [
            match.span()
            for index in self._any_secret.Match(text) or ()
            for match in re.finditer(re.escape(self._secrets[index]), text)
        ]


def _is_distinctive(secret: bytes) -> bool:
    if not _SHORTEST_LEARNED <= len(secret) <= _LONGEST_LEARNED:
        return False
    return bool(re.search(rb"\d", secret)) or values.looks_random(secret.decode("latin-1"))


def _apply(rule: Rule, text: bytes) -> Iterator[Span]:
    pattern, position = _compiled(rule.pattern), 0
    while match := pattern.search(text, position):
        spans = list(rule.secrets_at(match))
        yield from spans
        # What is no secret may hold one, as in `token=connect(password=…)`.
        again = max(match.end(1), match.end() - _LONGEST_SEARCHED_AGAIN)
        position = max([again, match.start() + 1, *(end for _, end in spans)])


@cache
def _all_rules() -> Any:
    patterns = [*(rule.pattern for rule in RULES), private_keys.HINT]
    return _pattern_set(pattern.encode() for pattern in patterns)


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _pattern_set(patterns: Iterable[bytes]) -> Any:
    patterns_at_once = re2.Set.SearchSet(_options())
    for pattern in patterns:
        patterns_at_once.Add(pattern)
    patterns_at_once.Compile()
    return patterns_at_once


def _options() -> Any:
    options = re2.Options()
    # Byte by byte, since half a surrogate pair is not UTF-8.
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 32 << 20
    options.log_errors = False
    return options
