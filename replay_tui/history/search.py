"""Full-text search. The index only narrows the field: the text itself decides what matches."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.index import searchable_facts
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Candidates, Evidence
from replay_tui.history.query import Query

_CHARACTERS_BEFORE, _CHARACTERS_AFTER = 40, 100
_FEW = 1_000


@dataclass(frozen=True)
class Match:
    """A node that a search found.

    `where` is `label`, `facts` (a command, a path, a summary), `input` or `output`.
    """

    id: str
    excerpt: str
    where: str

    def to_json(self) -> Json:
        return dict(vars(self))


def search(
    graph: Graph, evidence: Evidence, query: Query, on_step: Callable[[], None] = lambda: None
) -> Iterator[Match]:
    """Find the matching nodes, newest first. `on_step` is called often, and may raise to cancel."""
    holders = {word: evidence.candidates_for(word) for word in query.words}
    on_step()
    for node in _candidates(graph, query.filters, holders):
        on_step()
        texts = {"label": node.label, "facts": searchable_facts(node)}
        lacking = _lacking(query.words, texts)
        if lacking and all(_may_hold(node, holders[word]) for word in lacking):
            detail = load_detail(evidence, node, with_files=False)
            texts |= {"output": strip_escapes(detail.output or ""), "input": detail.input_words()}
            lacking = _lacking(lacking, texts)
        if not lacking:
            yield _match(node, query.words, texts)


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


def _may_hold(node: Node, holders: Candidates | None) -> bool:
    references = (node.text("input"), node.text("output"))
    return any(references) and (holders is None or holders.include_any(*references))


def _lacking(words: tuple[str, ...], texts: dict[str, str]) -> tuple[str, ...]:
    lowered = [text.lower() for text in texts.values()]
    return tuple(word for word in words if not any(word in text for text in lowered))


def _match(node: Node, words: tuple[str, ...], texts: dict[str, str]) -> Match:
    """Make a match whose excerpt shows a word that the label lacks: the label is shown anyway."""
    telling = _lacking(words, {"label": node.label})
    for where, text in texts.items() if telling else ():
        if found := re.search(re.escape(telling[0]), text, re.IGNORECASE):
            return Match(node.id, _around(text, found.start(), found.end()), where)
    return Match(node.id, one_line(node.label), "label")


def _around(text: str, start: int, end: int) -> str:
    *earlier, before = text[max(start - _CHARACTERS_BEFORE, 0) : start].split("\n")
    after, *later = text[end : end + _CHARACTERS_AFTER].split("\n")
    head = "…" if not earlier and start > _CHARACTERS_BEFORE else ""
    tail = "…" if not later and end + _CHARACTERS_AFTER < len(text) else ""
    return one_line(head + before + text[start:end] + after + tail, 400)
