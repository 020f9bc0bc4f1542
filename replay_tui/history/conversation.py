"""A run as a conversation: prompts and answers in full, and a line for each call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.markdown import code, escaped, fenced
from replay_tui.core.base.text import dollars
from replay_tui.core.base.times import format_time, long_time, short_duration
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import is_fork, runs_started_by_calls
from replay_tui.core.model.facts import check_of, has_time, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_spoken
from replay_tui.core.store.evidence import Evidence
from replay_tui.history.runs import activity
from replay_tui.history.runs.spending import Total
from replay_tui.history.runs.summary import RunSummary
from replay_tui.history.tree.rows import RunsByCall


class TurnEntry(NamedTuple):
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

    entries: tuple[TurnEntry, ...]
    is_rewound: bool
    """Whether the person went back to before it, and went on from there."""
    active_ms: int | None
    cost_usd: float | None
    """An estimate at list prices. Like the active time, it includes the sub-agents."""

    @property
    def id(self) -> str:
        return self.entries[0].node.id

    @property
    def prompt(self) -> str | None:
        return self.entries[0].text if self.entries[0].node.kind == "prompt" else None

    @property
    def steps(self) -> tuple[TurnEntry, ...]:
        return self.entries if self.prompt is None else self.entries[1:]

    @property
    def answer(self) -> str | None:
        """Give the last of its answers."""
        return next((e.text for e in reversed(self.entries) if e.node.kind == "message"), None)

    @property
    def is_dated(self) -> bool:
        return has_time(self.entries[0].node)

    def facts(self) -> list[str]:
        """List what is known about it, for a person to read."""
        facts = (
            long_time(self.entries[0].node.created_at) if self.is_dated else "",
            short_duration(self.active_ms) if self.active_ms else "",
            dollars(self.cost_usd),
            "rewound" if self.is_rewound else "",
        )
        return [fact for fact in facts if fact]

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "at": format_time(self.entries[0].node.created_at) if self.is_dated else None,
            "prompt": self.prompt,
            "answer": self.answer,
            "steps": [entry.to_json() for entry in self.steps],
            "is_rewound": self.is_rewound,
            "active_ms": self.active_ms,
            "cost_usd": self.cost_usd,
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


def read_turns(
    graph: Graph, evidence: Evidence, run: str, by_prompt: Mapping[str, Total], prompt: str = ""
) -> Iterator[Turn]:
    """Read a run's turns, or only that of one prompt. Lost evidence leaves the labels."""
    every_step, runs_by_call = graph.run_steps(run), runs_started_by_calls(graph)
    rewound = _rewound_steps(graph, every_step)
    for steps in split_at_prompts(every_step):
        first = steps[0]
        if prompt not in ("", first.id):
            continue
        entries = tuple(
            TurnEntry(step, text or ("" if step.is_action else step.label))
            for step, text in zip(steps, load_spoken(evidence, steps), strict=True)
        )
        intervals = activity.intervals_of(with_sub_agents(graph, runs_by_call, steps))
        spent = by_prompt.get(first.id if first.kind == "prompt" else "")
        yield Turn(
            entries,
            is_rewound=first.id in rewound,
            active_ms=activity.length_of(intervals) if has_time(first) else None,
            cost_usd=spent.cost_usd if spent else None,
        )


def with_sub_agents(graph: Graph, runs_by_call: RunsByCall, own: list[Node]) -> list[Node]:
    """Add the steps of the sub-agents that some steps started, in the order of time."""
    steps, seen = list(own), {step.run for step in own}
    for step in steps:
        for run in runs_by_call.get(step.id, ()):
            if run not in seen and not is_fork(graph, run):
                seen.add(run)
                steps += graph.run_steps(run)
    return own if len(steps) == len(own) else sorted(steps, key=lambda step: step.created_at)


def split_at_prompts(steps: Sequence[Node]) -> list[list[Node]]:
    groups: list[list[Node]] = []
    for step in steps:
        if step.kind == "prompt" or not groups:
            groups.append([])
        groups[-1].append(step)
    return groups


def _rewound_steps(graph: Graph, steps: Sequence[Node]) -> set[str]:
    """Collect the steps that a person rewound: a later prompt follows a step before them."""
    index_of = {step.id: index for index, step in enumerate(steps)}
    rewound: set[str] = set()
    for index, step in enumerate(steps):
        sources = graph.sources(step.id) if step.kind == "prompt" else ()
        if sources and all(source in index_of for source in sources):
            followed = max(index_of[source] for source in sources)
            rewound.update(passed.id for passed in steps[followed + 1 : index])
    return rewound
