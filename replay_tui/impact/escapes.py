"""Where a change has gone: its commits, pushes, pull requests and releases."""

import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from replay_tui.blame.commits.links import CommitLink, Linker
from replay_tui.blame.commits.output import steps_that_made
from replay_tui.blame.lines import Blamer
from replay_tui.core.base.jsontext import Json
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.graph.runs import top_run
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.branches import Reach, default_branches, reach_of
from replay_tui.core.repository.git import GitFailed
from replay_tui.impact.grading.grades import Impact

EscapeKind = Literal["commit", "push", "pull_request", "release"]
_ORDER: tuple[EscapeKind, ...] = get_args(EscapeKind)
_KINDS: dict[str, EscapeKind] = {
    "commit": "commit",
    "push": "push",
    "propose": "pull_request",
    "publish": "release",
}
_PRINTED = {
    "commit": re.compile(
        r"(?m)^\[(?:detached HEAD|(?P<branch>\S+))[^\]\n]* (?P<ref>[0-9a-f]{7,})\] (?P<subject>.*)"
    ),
    "push": re.compile(r"(?m)^ [ +*] .* -> (?P<ref>(?P<branch>(?!entire/)\S+))"),
    "pull_request": re.compile(r"(?P<ref>https?://\S+/(?:pull|merge_requests)/\d+)"),
    "release": re.compile(r"/releases/tag/(?P<ref>\S+)"),
}
_MOST_GIT_PROCESSES = 4


@dataclass(frozen=True)
class Escape:
    """A way by which a change left the working tree."""

    kind: EscapeKind
    ref: str | None
    """A commit's hash, a branch, a pull request's address or number, or a tag. None if unknown."""
    step: str | None = None
    """The step that did it. None if only git tells of it."""
    branch: str | None = None
    is_merged: bool | None = None
    """Whether the default branch has a commit or a pull request. None if git cannot tell."""
    subject: str = ""

    def to_json(self) -> Json:
        return dict(vars(self))


def escapes_in_git(blamer: Blamer, steps: Collection[Node]) -> Iterable[Escape]:
    """Find the commits that hold some steps' lines, and how far each has gone.

    Git works on the latter in the background, until the result is read.
    """
    if not blamer.repository:
        return []
    root = blamer.repository.root
    try:
        links = Linker(blamer.store, blamer, lambda: None).of_steps(steps)
        reach = partial(reach_of, root, defaults=default_branches(root) if links else [])
    except GitFailed:
        return []  # The transcripts may still tell.
    pool = ThreadPoolExecutor(_MOST_GIT_PROCESSES)
    reaches = pool.map(reach, [link.commit for link in links])
    pool.shutdown(wait=False)
    return _each_once(blamer.actions, zip(links, reaches, strict=True))


def _each_once(
    actions: ActionReader, commits: Iterable[tuple[CommitLink, Reach]]
) -> Iterator[Escape]:
    found: dict[tuple[str, str | None], Escape] = {}
    with suppress(GitFailed):
        for link, reach in commits:
            makers = steps_that_made(actions.graph, actions.evidence, link.commit)
            for escape in _ways_out(link, reach, makers[-1].id if makers else None):
                found.setdefault((escape.kind, escape.ref), escape)
        yield from found.values()


def escapes_in_transcripts(actions: ActionReader, impact: Impact, own: set[str]) -> list[Escape]:
    """Find the steps that carried out one of the `own` steps' changes, and not a later one."""
    graph = actions.graph
    runs = {top_run(graph, graph[step_id].run) for step_id in own}
    branches, found = {_branch_of(actions, run) for run in runs}, []
    for step in impact.steps:
        kinds = [_KINDS[r.code] for r in step.reasons if r.grade == "escaped" and r.source in own]
        run = top_run(graph, graph[step.id].run) if kinds else ""
        # Grading takes every later push to carry it, whichever branch that is of.
        if kinds and (run in runs or _branch_of(actions, run) in branches):
            action = actions.of(graph[step.id])
            found += [_as_printed(kind, action) for kind in kinds]
    return found


def joined(in_git: Iterable[Escape], in_transcripts: Iterable[Escape]) -> list[Escape]:
    """List once what both tell of, with the step that did it. Commits come first."""
    found = list(in_git)
    for told in in_transcripts:
        index = next((i for i, known in enumerate(found) if _is_same(known, told)), None)
        if index is None:
            found.append(told)
        else:
            found[index] = replace(found[index], step=found[index].step or told.step)
    return sorted(found, key=lambda escape: _ORDER.index(escape.kind))


def _ways_out(link: CommitLink, reach: Reach, maker: str | None) -> Iterator[Escape]:
    branch = reach.branches[0].branch if reach.branches else None
    yield Escape("commit", link.commit, maker, branch, reach.is_merged, link.subject)
    if remote := next((ref for ref in reach.branches if ref.is_remote), None):
        yield Escape("push", remote.short_name, branch=remote.branch)
    if request := reach.pull_request:
        yield Escape("pull_request", f"#{request.number}", branch=request.branch, is_merged=True)
    if reach.release:
        yield Escape("release", reach.release)


def _as_printed(kind: EscapeKind, action: Action) -> Escape:
    match = _PRINTED[kind].search(action.output)
    facts = match.groupdict() if match else {}
    subject = facts.get("subject", "")
    return Escape(kind, facts.get("ref"), action.node.id, facts.get("branch"), subject=subject)


def _is_same(known: Escape, told: Escape) -> bool:
    """Tell whether two escapes are one. A commit keeps its subject when it is rebased."""
    if known.kind != told.kind or not (known.ref and told.ref):
        return known.kind == told.kind and known.step == told.step
    if told.kind == "commit":
        return known.ref.startswith(told.ref) or known.subject == told.subject
    if told.kind == "push":
        return known.branch == told.branch
    return told.ref in (known.ref, told.ref.rpartition("/")[0] + known.ref.replace("#", "/"))


def _branch_of(actions: ActionReader, run: str) -> str:
    fact = actions.evidence.run_facts(run).get("branch")
    return fact.value if fact else ""
