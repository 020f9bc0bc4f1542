"""A run as a conversation: requests and answers in full, and a line for each call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.markdown import code, escaped, fenced
from replay_tui.core.base.times import format_time, long_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import check_of, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_spoken
from replay_tui.core.store.evidence import Evidence
from replay_tui.history.run_summary import RunSummary


class Entry(NamedTuple):
    """A step, with the text of its prompt or answer, or with what was said before its call."""

    node: Node
    text: str

    def to_json(self) -> Json:
        node = self.node
        fields = {"id": node.id, "kind": node.kind or None, "text": self.text}
        if not node.is_action:
            return fields
        outcome = {"status": node.status or None, "check": check_of(node)}
        return fields | {"label": node.label} | outcome


@dataclass(frozen=True)
class Turn:
    """A prompt, and the calls and answers up to the next. A run may start without a prompt."""

    entries: tuple[Entry, ...]
    is_rewound: bool = False
    """Whether the person went back to before it, and went on from there."""

    @property
    def id(self) -> str:
        return self.entries[0].node.id

    @property
    def prompt(self) -> str | None:
        return self.entries[0].text if self.entries[0].node.kind == "prompt" else None

    @property
    def steps(self) -> tuple[Entry, ...]:
        return self.entries if self.prompt is None else self.entries[1:]

    @property
    def answer(self) -> str | None:
        """Give the last of its answers."""
        return next((e.text for e in reversed(self.entries) if e.node.kind == "message"), None)

    @property
    def is_dated(self) -> bool:
        return not self.entries[0].node.meta.get("timeUnknown")

    def facts(self) -> list[str]:
        """List its time, and that it was rewound, for a person to read."""
        time = long_time(self.entries[0].node.created_at) if self.is_dated else ""
        return [fact for fact in (time, "rewound" if self.is_rewound else "") if fact]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "at": format_time(self.entries[0].node.created_at) if self.is_dated else None,
            "prompt": self.prompt,
            "answer": self.answer,
            "steps": [entry.to_json() for entry in self.steps],
            "is_rewound": self.is_rewound,
        }


@dataclass(frozen=True)
class Conversation:
    """A run's turns. A sub-agent is one call in them, and has a conversation of its own."""

    run: RunSummary
    turns: tuple[Turn, ...]

    def to_json(self) -> Json:
        return {"run": self.run.to_json(), "turns": [turn.to_json() for turn in self.turns]}

    def to_markdown(self) -> str:
        """Write it as Markdown in which recorded text cannot become markup."""
        parts = [f"# {escaped(self.run.title)}", escaped(" · ".join(self.run.facts()), 1000)]
        for turn in self.turns:
            parts += _markdown_of(turn)
        return "\n\n".join(parts) + "\n"


def _markdown_of(turn: Turn) -> Iterator[str]:
    if turn.prompt is not None:
        yield "## " + " · ".join(["Prompt", *turn.facts()])
        yield fenced(turn.prompt)
    calls: list[str] = []
    for node, text in turn.steps:
        if text and calls:
            yield "\n".join(calls)
            calls = []
        if not node.is_action:
            yield "### Answer"
        if text:
            yield fenced(text)
        if node.is_action:
            calls.append(f"- {code(node.label)}" + (" (failed)" if went_wrong(node) else ""))
    if calls:
        yield "\n".join(calls)


def read_turns(graph: Graph, evidence: Evidence, run: str, prompt: str = "") -> tuple[Turn, ...]:
    """Read a run's turns, or only that of one prompt. Lost evidence leaves the labels."""
    every_step = graph.run_steps(run)
    rewound = _rewound_steps(graph, every_step)
    turns = []
    for steps in split_at_prompts(every_step):
        if prompt in ("", steps[0].id):
            texts = load_spoken(evidence, steps)
            entries = (
                Entry(step, text or ("" if step.is_action else step.label))
                for step, text in zip(steps, texts, strict=True)
            )
            turns.append(Turn(tuple(entries), steps[0].id in rewound))
    return tuple(turns)


def split_at_prompts(steps: Sequence[Node]) -> list[list[Node]]:
    groups: list[list[Node]] = []
    for step in steps:
        if step.kind == "prompt" or not groups:
            groups.append([])
        groups[-1].append(step)
    return groups


def _rewound_steps(graph: Graph, steps: Sequence[Node]) -> set[str]:
    """Collect the steps that a later prompt passes over, by following an earlier one."""
    index_of = {step.id: index for index, step in enumerate(steps)}
    rewound: set[str] = set()
    for index, step in enumerate(steps):
        sources = graph.sources(step.id) if step.kind == "prompt" else ()
        if sources and all(source in index_of for source in sources):
            followed = max(index_of[source] for source in sources)
            rewound.update(passed.id for passed in steps[followed + 1 : index])
    return rewound
