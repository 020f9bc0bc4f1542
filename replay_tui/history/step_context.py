"""What `show` adds from evidence: what was asked, why the step was taken, and what it changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import format_time
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import prompt_of
from replay_tui.core.model.edits import diff_text
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import Detail, load_spoken
from replay_tui.core.store.evidence import Evidence


@dataclass(frozen=True)
class StepContext:
    """A step's texts in full. One that the step does not have is empty."""

    prompt: str = ""
    """The prompt that led to it."""
    reason: str = ""
    """What the agent said just before it."""
    text: str = ""
    """Its own words, if it is a prompt, an answer or the brief of a sub-agent."""
    diff: str = ""

    def to_json(self) -> Json:
        return {name: value or None for name, value in vars(self).items()}


@dataclass(frozen=True)
class StepOrigin:
    """Where a step came from: its run, the prompt behind it, and what the agent said before it."""

    label: str
    run: str
    at: datetime
    prompt: str
    said: str

    def to_json(self) -> Json:
        texts = {name: value or None for name, value in vars(self).items()}
        return texts | {"at": format_time(self.at)}


def origins_of(graph: Graph, evidence: Evidence, step_ids: Iterable[str]) -> dict[str, StepOrigin]:
    steps = [graph[step_id] for step_id in step_ids]
    prompts = [prompt_of(graph, step) for step in steps]
    distinct = {prompt.id: prompt for prompt in prompts if prompt}
    asked = dict(zip(distinct, load_spoken(evidence, list(distinct.values())), strict=True))
    return {
        step.id: StepOrigin(
            step.label,
            step.run,
            step.created_at,
            (asked[prompt.id] or prompt.label) if prompt else "",
            said,
        )
        for step, prompt, said in zip(steps, prompts, load_spoken(evidence, steps), strict=True)
    }


def prompt_text(evidence: Evidence, prompt: Node | None) -> str:
    """Give a prompt in full or, if its evidence is missing, its label."""
    return (load_spoken(evidence, [prompt])[0] or prompt.label) if prompt else ""


def context_of(graph: Graph, evidence: Evidence, step: Node, detail: Detail) -> StepContext:
    prompt = prompt_text(evidence, prompt_of(graph, step))
    return StepContext(prompt, detail.said, detail.text, diff_text(detail.edits))
