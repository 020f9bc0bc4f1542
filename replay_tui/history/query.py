"""A search query: literal words, and filters such as `status:error`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.times import DAY, parse_duration, parse_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import family_of
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.facts import CHECK_OUTCOMES
from replay_tui.core.model.nodes import STATUSES

FILTERS = ("tool", "status", "check", "file", "run", "tag", "since", "until")


@dataclass(frozen=True)
class Query:
    """A step must have all the words, which are in lower case, and pass the filters."""

    words: tuple[str, ...]
    filters: Selection


def parse_query(text: str, graph: Graph, now: datetime) -> Query:
    words: list[str] = []
    filters: dict[str, list[str]] = {}
    for term in text.split():
        name, _, value = term.partition(":")
        # `file:///tmp/x`, `run::main` and `status:404` are text.
        is_text = value.startswith(("//", ":")) or (name == "status" and value.isdigit())
        if name in FILTERS and value and not is_text:
            filters.setdefault(name, []).append(value)
        else:
            words.append(term.lower())
    if not words and not filters:
        raise InputError("Give something to search for: words, or a filter such as status:error.")
    return Query(tuple(dict.fromkeys(words)), _selection(filters, graph, now))


def _selection(filters: dict[str, list[str]], graph: Graph, now: datetime) -> Selection:
    """Turn filters into a selection. One that is given twice admits what either does."""

    def each(name: str, read: Callable[[str], Iterable[str]]) -> list[str] | None:
        values = filters.get(name)
        return None if values is None else [found for value in values for found in read(value)]

    def paths(pattern: str) -> list[str]:
        return [path for path in graph.files() if _names_file(pattern.lower(), path.lower())]

    return Selection(
        tools=each("tool", lambda tool: [tool.lower()]),
        tags=each("tag", lambda tag: [tag.lower()]),
        statuses=each("status", lambda status: [_status(status.lower())]),
        checks=each("check", lambda check: [_check(check.lower())]),
        runs=each("run", lambda run: family_of(graph, find_run(graph, run))),
        paths=each("file", paths),
        since=min((_time(value, now) for value in filters.get("since", ())), default=None),
        until=max((_end(value, now) for value in filters.get("until", ())), default=None),
    )


def _status(word: str) -> str:
    status = "error" if word == "failed" else word
    if status not in STATUSES:
        raise InputError(f"After status: comes one of {', '.join(STATUSES)}.")
    return status


def _check(word: str) -> str:
    if word not in CHECK_OUTCOMES:
        raise InputError(f"After check: comes one of {', '.join(CHECK_OUTCOMES)}.")
    return word


def _end(value: str, now: datetime) -> datetime:
    """Read a time. A date alone stands for the last moment of that day."""
    time = _time(value, now)
    return time + DAY - time.resolution if len(value) == len("2026-02-05") else time


def _names_file(pattern: str, path: str) -> bool:
    pattern = pattern.replace("\\", "/").removeprefix("./")
    return pattern in path or fnmatchcase(path, pattern)


def _time(value: str, now: datetime) -> datetime:
    with suppress(InputError):
        return now - parse_duration(value)
    return parse_time(value)
