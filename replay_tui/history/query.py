"""A search query: literal words, and filters such as `status:error`."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.times import DAY, parse_duration, parse_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import family_of
from replay_tui.core.model.nodes import STATUSES, Node

FILTERS = ("tool", "status", "file", "run", "tag", "since", "until")
Filter = Callable[[Node], bool]


@dataclass(frozen=True)
class Query:
    """The words are in lower case. A step must have them all."""

    words: tuple[str, ...]
    filters: dict[str, list[Filter]]

    def admits(self, node: Node) -> bool:
        """A filter that is given twice admits what either does."""
        return all(any(admits(node) for admits in same) for same in self.filters.values())


def parse_query(text: str, graph: Graph, now: datetime) -> Query:
    words: list[str] = []
    filters: dict[str, list[Filter]] = {}
    for term in text.split():
        name, _, value = term.partition(":")
        # `file:///tmp/x`, `run::main` and `status:404` are text.
        is_text = value.startswith(("//", ":")) or (name == "status" and value.isdigit())
        if name in FILTERS and value and not is_text:
            filters.setdefault(name, []).append(_filter(name, value, graph, now))
        else:
            words.append(term.lower())
    if not words and not filters:
        raise InputError("Give something to search for: words, or a filter such as status:error.")
    return Query(tuple(dict.fromkeys(words)), filters)


def _filter(name: str, value: str, graph: Graph, now: datetime) -> Filter:
    wanted = value.lower()
    match name:
        case "tool":
            return lambda node: node.tool.lower() == wanted
        case "tag":
            return lambda node: wanted in map(str.lower, node.tags)
        case "file":
            return lambda node: any(_names_file(wanted, path.lower()) for path in node.files)
        case "run":
            family = set(family_of(graph, find_run(graph, value)))
            return lambda node: node.run in family
        case "status":
            status = "error" if wanted == "failed" else wanted
            if status not in STATUSES:
                raise InputError(f"After status: comes one of {', '.join(STATUSES)}.")
            return lambda node: node.status == status
    time = _time(value, now)
    if name == "since":
        return lambda node: node.created_at >= time
    if len(value) == len("2026-02-05"):
        return lambda node: node.created_at < time + DAY
    return lambda node: node.created_at <= time


def _names_file(pattern: str, path: str) -> bool:
    pattern = pattern.replace("\\", "/").removeprefix("./")
    return pattern in path or fnmatchcase(path, pattern)


def _time(value: str, now: datetime) -> datetime:
    with suppress(InputError):
        return now - parse_duration(value)
    return parse_time(value)
