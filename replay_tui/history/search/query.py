"""A search query: literal words, phrases in double quotes, and filters such as `status:error`."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from fnmatch import fnmatchcase

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.times import parse_since, parse_until
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.facts import CHECK_OUTCOMES
from replay_tui.core.model.nodes import STATUSES
from replay_tui.core.store.evidence import Evidence
from replay_tui.history.search.run_filters import RUN_FILTERS, RunsBehind, runs_passing

FILTERS = ("kind", "file", "tool", "status", "check", *RUN_FILTERS, "tag", "since", "until")
_CHOICES: dict[str, Collection[str]] = {
    "kind": ("prompt", "message", "read", "edit", "command", "search", "agent", "other", "fix"),
    "status": STATUSES,
    "check": CHECK_OUTCOMES,
}
_SYNONYMS = {("kind", "answer"): "message", ("status", "failed"): "error"}
# A quote inside a word, or one without a partner, is an ordinary character.
_TERM = re.compile(rf'(?:({"|".join(FILTERS)}):)?"\s*([^"\s][^"]*)"(?!\S)|\S+')
_LIKE_A_FILTER = re.compile(r"([A-Za-z]{2,12}):(?![/:\d])(.*)")
_LIKENESS_OF_A_TYPO = 0.78


@dataclass(frozen=True)
class Query:
    """A step must have all the words and phrases, which are in lower case, and pass the filters."""

    words: tuple[str, ...]
    filters: Selection
    unquoted: tuple[str, ...] = ()
    """The words that were not in quotes, as typed."""

    def hint(self, *, has_matches: bool) -> str:
        """Point out a word that was probably meant as a filter, or give ""."""
        for found in filter(None, map(_LIKE_A_FILTER.fullmatch, self.unquoted)):
            name, value = found.groups()
            if name in FILTERS:
                continue
            fact = f"{name}: is no filter."
            if alike := get_close_matches(name.lower(), FILTERS, 1, _LIKENESS_OF_A_TYPO):
                return f"Did you mean {alike[0]}:{value}? {fact}"
            if value and not has_matches:
                return f"{fact} The filters are {', '.join(FILTERS)}."
        return ""


def parse_query(
    text: str, graph: Graph, evidence: Evidence, now: datetime, runs_behind: RunsBehind
) -> Query:
    words: list[str] = []
    unquoted: list[str] = []
    filters: dict[str, list[str]] = {}
    for term in _TERM.finditer(text):
        name, quoted = term.groups()
        if name:
            filters.setdefault(name, []).append(quoted)
        elif quoted:
            words.append(" ".join(quoted.lower().split()))
        elif _is_filter(term[0]):
            name, _, value = term[0].partition(":")
            filters.setdefault(name, []).append(value)
        else:
            words.append(term[0].lower())
            unquoted.append(term[0])
    if not words and not filters:
        raise InputError("Give something to search for: words, or a filter such as status:error.")
    selection = _selection(filters, graph, runs_passing(filters, graph, evidence, runs_behind), now)
    return Query(tuple(dict.fromkeys(words)), selection, tuple(unquoted))


def _is_filter(term: str) -> bool:
    """Tell a filter from text such as `file:///tmp/x`, `run::main` and `status:404`."""
    name, _, value = term.partition(":")
    is_text = value.startswith(("//", ":")) or (name == "status" and value.isdigit())
    return name in FILTERS and bool(value) and not is_text


def _selection(
    filters: dict[str, list[str]], graph: Graph, runs: set[str] | None, now: datetime
) -> Selection:
    """Turn filters into a selection. One that is given twice admits what either does."""

    def each(name: str, read: Callable[[str], Iterable[str]]) -> list[str] | None:
        values = filters.get(name)
        return None if values is None else [found for value in values for found in read(value)]

    def chosen(name: str) -> list[str] | None:
        return each(name, lambda value: [_choice(name, value.lower())])

    def paths(pattern: str) -> list[str]:
        return [path for path in graph.files() if _names_file(pattern.lower(), path.lower())]

    return Selection(
        tools=each("tool", lambda tool: [tool.lower()]),
        tags=each("tag", lambda tag: [tag.lower()]),
        kinds=chosen("kind"),
        statuses=chosen("status"),
        checks=chosen("check"),
        runs=runs,
        paths=each("file", paths),
        since=min((parse_since(value, now) for value in filters.get("since", ())), default=None),
        until=max((parse_until(value, now) for value in filters.get("until", ())), default=None),
    )


def _choice(name: str, word: str) -> str:
    choice = _SYNONYMS.get((name, word), word)
    if choice not in _CHOICES[name]:
        choices = ", ".join(_CHOICES[name])
        raise InputError(f"After {name}: comes one of {choices}. Text goes in double quotes.")
    return choice


def _names_file(pattern: str, path: str) -> bool:
    pattern = pattern.replace("\\", "/").removeprefix("./")
    return pattern in path or fnmatchcase(path, pattern)
