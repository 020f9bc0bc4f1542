"""What `show COMMIT` answers: the runs and prompts behind a commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from replay_tui.blame.commits.links import Linker, Share, Tie
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import format_time
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import starting_call, top_run
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.commits import Commit
from replay_tui.core.store.detail import load_spoken
from replay_tui.history.step_context import prompt_of


@dataclass(frozen=True)
class PromptInCommit:
    id: str | None
    """None for the steps that no recorded prompt comes before."""
    text: str
    steps: tuple[str, ...]
    share: Share

    def to_json(self) -> Json:
        fields = {"id": self.id, "text": self.text or None, "steps": list(self.steps)}
        return fields | self.share.to_json()


@dataclass(frozen=True)
class RunInCommit:
    """A run's part in a commit, with that of its sub-agents."""

    id: str
    title: str
    share: Share
    prompts: tuple[PromptInCommit, ...]

    def to_json(self) -> Json:
        prompts = [prompt.to_json() for prompt in self.prompts]
        return {"id": self.id, "title": self.title, **self.share.to_json(), "prompts": prompts}


@dataclass(frozen=True)
class CommitView:
    commit: Commit
    runs: tuple[RunInCommit, ...]
    """Those with the most lines come first."""
    notes: tuple[str, ...]
    """What could not be known, and why."""

    def to_json(self) -> Json:
        commit = self.commit
        return {
            "commit": commit.id,
            "subject": commit.subject,
            "author": commit.author,
            "committed_at": format_time(commit.committed_at),
            "runs": [run.to_json() for run in self.runs],
            "notes": list(self.notes),
        }


def view_commit(
    linker: Linker, actions: ActionReader, commit: Commit, title_of: Callable[[str], str]
) -> CommitView:
    graph = actions.graph
    ties = [tie for tie in linker.of_commit(commit) if tie.run]
    top_of = cache(lambda run: top_run(graph, run))
    runs = [
        RunInCommit(run, title_of(run), Share.of(own), tuple(_prompts(actions, run, own)))
        for run, own in _grouped(ties, lambda tie: top_of(tie.run)).items()
    ]
    runs.sort(key=lambda run: (-run.share.lines_added, -run.share.lines_removed, run.id))
    return CommitView(commit, tuple(runs), tuple(_notes(linker, commit, ties)))


def _notes(linker: Linker, commit: Commit, ties: list[Tie]) -> Iterable[str]:
    if commit.id in linker.contents.unread:
        yield "Its lines cannot be matched, since this shallow or partial clone lacks its change."
    if commit.checkpoints and not any(tie.known_by == "trailer" for tie in ties):
        trailers = count_of(len(commit.checkpoints), "Entire-Checkpoint trailer")
        yield f"No imported run is known for its {trailers}. Try `git fetch`, and then `import`."


def _prompts(actions: ActionReader, run: str, ties: list[Tie]) -> Iterable[PromptInCommit]:
    graph = actions.graph
    in_order = sorted((tie for tie in ties if tie.step), key=lambda tie: graph.moment(tie.step))
    by_prompt = _grouped(in_order, lambda tie: _request_behind(graph, graph[tie.step], run))
    for prompt, own in by_prompt.items():
        [text] = load_spoken(actions.evidence, [graph[prompt]]) if prompt else [""]
        text = text or (graph[prompt].label if prompt else "")
        steps = tuple(dict.fromkeys(tie.step for tie in own))
        yield PromptInCommit(prompt or None, text, steps, Share.of(own))


def _request_behind(graph: Graph, step: Node, run: str) -> str:
    """Give the id of the person's prompt, also for a step of one of the run's sub-agents."""
    while step.run != run and (call := starting_call(graph, step.run)):
        step = graph[call]
    prompt = prompt_of(graph, step)
    return prompt.id if prompt else ""


def _grouped(ties: Iterable[Tie], key_of: Callable[[Tie], str]) -> dict[str, list[Tie]]:
    groups = defaultdict(list)
    for tie in ties:
        groups[key_of(tie)].append(tie)
    return groups
