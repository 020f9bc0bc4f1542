"""What `show COMMIT` answers: the runs and prompts behind a commit."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from replay_tui.blame.commits.linker import Linker
from replay_tui.blame.commits.links import LinkReason, Share
from replay_tui.blame.prompts import step_in_top_run
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import format_time
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.graph.runs import prompt_of, top_run
from replay_tui.core.repository.commits import Commit
from replay_tui.history.step_context import prompt_text

_Key = TypeVar("_Key")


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
    reasons = [reason for reason in linker.of_commit(commit) if reason.run]
    top_of = cache(lambda run: top_run(graph, run))
    runs = [
        RunInCommit(run, title_of(run), Share.of(own), tuple(_prompts(actions, own)))
        for run, own in _grouped(reasons, lambda reason: top_of(reason.run)).items()
    ]
    runs.sort(key=lambda run: (-run.share.lines_added, -run.share.lines_removed, run.id))
    return CommitView(commit, tuple(runs), tuple(_notes(linker, commit, reasons)))


def _notes(linker: Linker, commit: Commit, reasons: list[LinkReason]) -> Iterable[str]:
    if commit.id in linker.contents.unread:
        yield "Its lines cannot be matched, since this shallow or partial clone lacks its change."
    if commit.checkpoints and not any(reason.known_by == "trailer" for reason in reasons):
        trailers = count_of(len(commit.checkpoints), "Entire-Checkpoint trailer")
        yield f"No imported run is known for its {trailers}. Try `git fetch`, and then `import`."


def _prompts(actions: ActionReader, reasons: list[LinkReason]) -> Iterable[PromptInCommit]:
    """Group one run's reasons by the prompt that led to their steps, in order of time."""
    graph = actions.graph
    in_order = sorted((r for r in reasons if r.step), key=lambda r: graph.moment(r.step))
    by_prompt = _grouped(
        in_order, lambda r: prompt_of(graph, step_in_top_run(graph, graph[r.step]))
    )
    for prompt, own in by_prompt.items():
        text, steps = prompt_text(actions.evidence, prompt), dict.fromkeys(r.step for r in own)
        yield PromptInCommit(prompt.id if prompt else None, text, tuple(steps), Share.of(own))


def _grouped(
    reasons: Iterable[LinkReason], key_of: Callable[[LinkReason], _Key]
) -> dict[_Key, list[LinkReason]]:
    groups = defaultdict(list)
    for reason in reasons:
        groups[key_of(reason)].append(reason)
    return groups
