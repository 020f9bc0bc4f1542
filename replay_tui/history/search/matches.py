"""Full-text search. The index only narrows the field: the text itself decides what matches."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.index import searchable_facts
from replay_tui.core.graph.runs import parent_of
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Candidates, Evidence
from replay_tui.history.search.query import Query
from replay_tui.history.search.run_filters import runs_about

_SPOKEN = ("prompt", "message")
_CHARACTERS_BEFORE, _CHARACTERS_AFTER = 40, 100
_FEW = 1_000
_RANKED_AT_ONCE = 200
_CLOSE_TOGETHER = 40
_PLACES_TRIED = 50


@dataclass(frozen=True)
class Match:
    """A node that a search found.

    `where` is `label`, `facts` (a command, a path, a summary), `input` or `output`.
    """

    id: str
    excerpt: str
    where: str
    run: str = ""

    def to_json(self) -> Json:
        return vars(self) | {"run": self.run or None}


class _Hit(NamedTuple):
    """A node that has every word, with those of its texts that had to be read."""

    node: Node
    texts: dict[str, str]
    said: str = ""


def search(
    graph: Graph,
    evidence: Evidence,
    query: Query,
    sort: str = "newest",
    on_step: Callable[[], None] = lambda: None,
) -> Iterator[Match]:
    """Find the matching nodes. `on_step` is called often, and may raise to cancel."""
    if sort not in ("newest", "relevance"):
        raise InputError(f"Matches are sorted by newest or by relevance, not by {sort!r}.")
    words, filters = query.words, query.filters
    holders = {word: evidence.candidates_for(word) for word in words}

    def hits(selection: Selection) -> Iterator[_Hit]:
        for node in _candidates(graph, selection, holders):
            on_step()
            if hit := _hit(evidence, node, holders):
                yield hit

    if sort == "newest":
        yield from (_match(hit, words) for hit in hits(filters))
        return
    about = runs_about(graph, evidence, words) if words else set()
    spoken = [kind for kind in _SPOKEN if filters.kinds is None or kind in filters.kinds]
    for selection in (replace(filters, kinds=spoken), replace(filters, except_kinds=_SPOKEN)):
        yield from (_match(hit, words) for hit in _ranked(graph, hits(selection), words, about))


def _candidates(
    graph: Graph, filters: Selection, holders: Mapping[str, Candidates | None]
) -> Iterator[Node]:
    """Give the nodes that may match, newest first.

    Narrowing by a common word is slow, so the newest steps, which often hold enough, come first.
    """
    indexed = {word: bodies for word, bodies in holders.items() if bodies is not None}
    rare = {word: bodies.references() for word, bodies in indexed.items() if len(bodies) <= _FEW}
    likely = graph.select(replace(filters, words=rare))
    seen = set()
    for node in islice(likely, _FEW):
        seen.add(node.id)
        yield node
    if len(seen) == _FEW:
        words = {word: bodies.references() for word, bodies in indexed.items()}
        rest = graph.select(replace(filters, words=words))
        yield from (node for node in rest if node.id not in seen)


def _hit(evidence: Evidence, node: Node, holders: Mapping[str, Candidates | None]) -> _Hit | None:
    texts, said = {"label": node.label, "facts": searchable_facts(node)}, ""
    lacking = _lacking(holders, texts.values())
    if lacking and all(_may_hold(node, holders[word]) for word in lacking):
        detail = load_detail(evidence, node, with_files=False)
        texts |= {"output": strip_escapes(detail.output or ""), "input": detail.input_words()}
        lacking, said = _lacking(lacking, texts.values()), detail.said
    return None if lacking else _Hit(node, texts, said)


def _may_hold(node: Node, holders: Candidates | None) -> bool:
    references = (node.text("input"), node.text("output"))
    return any(references) and (holders is None or holders.include_any(*references))


def _lacking(words: Iterable[str], texts: Iterable[str]) -> list[str]:
    lowered = [text.lower() for text in texts]
    return [word for word in words if not any(_holds(text, word) for text in lowered)]


def _holds(lowered: str, word: str) -> bool:
    return bool(re.search(_pattern(word), lowered)) if " " in word else word in lowered


def _pattern(word: str) -> str:
    """Write a word or a phrase as a regular expression. A phrase may be spread over lines."""
    return r"\s+".join(map(re.escape, word.split()))


def _ranked(
    graph: Graph, hits: Iterator[_Hit], words: tuple[str, ...], about: set[str]
) -> Iterator[_Hit]:
    """Sort hits a batch at a time, so that a common word does not take reading all of them."""
    while batch := list(islice(hits, _RANKED_AT_ONCE)):
        in_run = Counter(hit.node.run for hit in batch if words)
        yield from sorted(
            batch,
            key=lambda hit: (*_relevance(graph, hit, words, about), in_run[hit.node.run]),
            reverse=True,
        )


def _relevance(
    graph: Graph, hit: _Hit, words: tuple[str, ...], about: set[str]
) -> tuple[bool, ...]:
    """Give a hit's sort key, weightiest test first. `about` comes from `runs_about`."""
    node, texts = hit.node, hit.texts
    is_spoken = node.kind in _SPOKEN
    return (
        is_spoken or not _lacking(words, [texts["label"], texts["facts"], hit.said]),
        not parent_of(graph, node.run),
        node.run in about,
        any(_where_words_meet(text, words) for text in texts.values()),
        not _lacking(words, [texts["label"]]),
        node.kind == "prompt",
        not _lacking(words, [text for where, text in texts.items() if where != "output"]),
    )


def _where_words_meet(text: str, words: tuple[str, ...]) -> re.Match[str] | None:
    """Find the first word at a place where the others are close by."""
    places = re.finditer(_pattern(words[0]), text, re.IGNORECASE) if words else ()
    for found in islice(places, _PLACES_TRIED):
        around = text[max(found.start() - _CLOSE_TOGETHER, 0) : found.end() + _CLOSE_TOGETHER]
        if not _lacking(words[1:], [around]):
            return found
    return None


def _match(hit: _Hit, words: tuple[str, ...]) -> Match:
    """Make a match whose excerpt shows a word that the label lacks: the label is shown anyway."""
    node, telling = hit.node, _lacking(words, [hit.node.label])
    for where, text in hit.texts.items() if telling else ():
        if found := re.search(_pattern(telling[0]), text, re.IGNORECASE):
            found = _where_words_meet(text, (telling[0], *words)) or found
            return Match(node.id, _around(text, found.start(), found.end()), where, node.run)
    return Match(node.id, one_line(node.label), "label", node.run)


def _around(text: str, start: int, end: int) -> str:
    *earlier, before = text[max(start - _CHARACTERS_BEFORE, 0) : start].split("\n")
    after, *later = text[end : end + _CHARACTERS_AFTER].split("\n")
    head = "…" if not earlier and start > _CHARACTERS_BEFORE else ""
    tail = "…" if not later and end + _CHARACTERS_AFTER < len(text) else ""
    return one_line(head + before + text[start:end] + after + tail, 400)
