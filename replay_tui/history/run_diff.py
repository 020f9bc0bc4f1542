"""Two attempts at one task, side by side: which calls they share, and where they part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import call_facts, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.opcodes import opcodes
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Evidence

Relation = Literal["same", "outcome", "text", "other", "left", "right"]
MEANINGS: dict[Relation, str] = {
    "same": "the same call, with the same outcome",
    "outcome": "the same call, with another outcome",
    "text": "the same file, edited differently",
    "other": "different calls",
    "left": "only the first run has a call here",
    "right": "only the second run has a call here",
}


class AlignedPair(NamedTuple):
    left: str | None
    right: str | None
    relation: Relation


@dataclass(frozen=True)
class Alignment:
    """The calls of two runs, paired in order."""

    left: str
    right: str
    pairs: tuple[AlignedPair, ...]

    @property
    def parted_at(self) -> int | None:
        """Give the index of the first pair that differs."""
        return next((i for i, pair in enumerate(self.pairs) if pair.relation != "same"), None)

    def to_json(self) -> Json:
        index, pairs = self.parted_at, [pair._asdict() for pair in self.pairs]
        parting = None if index is None else pairs[index] | {"index": index}
        return {"left": self.left, "right": self.right, "parted_at": parting, "pairs": pairs}


def align(graph: Graph, evidence: Evidence, left_run: str, right_run: str) -> Alignment:
    left, right = (
        [step for step in graph.run_steps(run) if step.is_action] for run in (left_run, right_run)
    )
    return Alignment(left_run, right_run, tuple(_pairs(left, right, evidence)))


def parting_sentence(graph: Graph, alignment: Alignment) -> str:
    if alignment.parted_at is None:
        return "The runs make the same calls, with the same outcomes."
    pair = alignment.pairs[alignment.parted_at]
    number = graph.number(pair.left or pair.right or "")
    return f"They part at step {number}: {MEANINGS[pair.relation]}."


def _pairs(
    left: Sequence[Node], right: Sequence[Node], evidence: Evidence
) -> Iterator[AlignedPair]:
    for tag, start, end, other_start, other_end in opcodes(
        [_call_key(step) for step in left], [_call_key(step) for step in right]
    ):
        for one, other in zip_longest(left[start:end], right[other_start:other_end]):
            if other is None:
                yield AlignedPair(one.id, None, "left")
            elif one is None:
                yield AlignedPair(None, other.id, "right")
            else:
                is_alike = tag == "equal" or _call_key(one) == _call_key(other)
                relation = _relation(one, other, evidence) if is_alike else "other"
                yield AlignedPair(one.id, other.id, relation)


def _call_key(step: Node) -> str:
    """Say what a call did, in terms that hold across agents and do not depend on how it ended."""
    if step.kind in ("read", "edit") and step.files:
        return f"{step.kind} {sorted(step.files)}"
    if step.command:
        return "run " + " ".join(step.command.split())
    verb = step.tool if step.kind == "other" else step.kind
    return f"{verb} {call_facts(step).subject} {sorted(set(step.files) - {'.'})}"


def _relation(one: Node, other: Node, evidence: Evidence) -> Relation:
    if one.kind == "edit":
        details = (load_detail(evidence, step, with_files=False) for step in (one, other))
        first, second = ([(edit.old, edit.new) for edit in detail.edits] for detail in details)
        if first != second:
            return "text"
    return "same" if went_wrong(one) == went_wrong(other) else "outcome"
