"""Where a change has gone: its commits, pushes, pull requests and releases."""

import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import get_args

from replay_tui.blame.commits.git_output import steps_that_made
from replay_tui.blame.commits.linker import Linker
from replay_tui.blame.commits.links import CommitLink
from replay_tui.blame.lines import Blamer
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.graph.runs import top_run
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.branches import Reach, default_branches, reach_of
from replay_tui.core.repository.git import MOST_GIT_PROCESSES, GitFailed
from replay_tui.impact.result import Impact
from replay_tui.impact.short_answer import Escape, EscapeKind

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


def escapes_in_git(blamer: Blamer, steps: Collection[Node]) -> Iterable[Escape]:
    """Find the commits that hold some steps' lines, and how far each has gone.

    Git traces the commits in the background. Iterating over the result waits for it.
    """
    if not blamer.repository:
        return []
    root = blamer.repository.root
    try:
        links = Linker(blamer, lambda: None).of_steps(steps)
        reach = partial(reach_of, root, defaults=default_branches(root) if links else [])
    except GitFailed:
        return []  # The transcripts may still tell.
    pool = ThreadPoolExecutor(MOST_GIT_PROCESSES)
    reaches = pool.map(reach, [link.commit for link in links])
    pool.shutdown(wait=False)
    return _distinct_escapes(blamer.actions, zip(links, reaches, strict=True))


def _distinct_escapes(
    actions: ActionReader, commits: Iterable[tuple[CommitLink, Reach]]
) -> Iterator[Escape]:
    found: dict[tuple[str, str | None], Escape] = {}
    with suppress(GitFailed):
        for link, reach in commits:
            makers = steps_that_made(actions.graph, actions.evidence, link.commit)
            for escape in _escapes_of_commit(link, reach, makers[-1].id if makers else None):
                found.setdefault((escape.kind, escape.ref), escape)
        yield from found.values()


def escapes_in_transcripts(actions: ActionReader, impact: Impact, own: set[str]) -> list[Escape]:
    """Find the steps that committed, pushed or published a change made by one of `own`."""
    graph = actions.graph
    runs = {top_run(graph, graph[step_id].run) for step_id in own}
    branches, found = {_branch_of(actions, run) for run in runs}, []
    for step in impact.steps:
        kinds = [_KINDS[r.code] for r in step.reasons if r.grade == "escaped" and r.source in own]
        run = top_run(graph, graph[step.id].run) if kinds else ""
        # Grading assumes that every later push carries it. Keep those of its own run or branch.
        if kinds and (run in runs or _branch_of(actions, run) in branches):
            action = actions.of(graph[step.id])
            found += [_as_printed(kind, action) for kind in kinds]
    return found


def merge_escapes(in_git: Iterable[Escape], in_transcripts: Iterable[Escape]) -> list[Escape]:
    """Merge the two lists, so that an escape in both is listed once. Commits come first."""
    found = list(in_git)
    for printed in in_transcripts:
        index = next((i for i, known in enumerate(found) if _is_same(known, printed)), None)
        if index is None:
            found.append(printed)
        else:
            found[index] = replace(found[index], step=found[index].step or printed.step)
    return sorted(found, key=lambda escape: _ORDER.index(escape.kind))


def _escapes_of_commit(link: CommitLink, reach: Reach, maker: str | None) -> Iterator[Escape]:
    branch = reach.branches[0].branch if reach.branches else None
    yield Escape("commit", link.commit, maker, branch, reach.is_merged, link.subject)
    if remote := next((ref for ref in reach.branches if ref.is_remote), None):
        yield Escape("push", remote.short_name, branch=remote.branch)
    if request := reach.pull_request:
        yield Escape("pull_request", f"#{request.number}", branch=request.branch, is_merged=True)
    if reach.release:
        yield Escape("release", reach.release)


def _as_printed(kind: EscapeKind, action: Action) -> Escape:
    """Make an escape of a step, with the hash, branch or address that its output shows."""
    match = _PRINTED[kind].search(action.output)
    facts = match.groupdict() if match else {}
    subject = facts.get("subject", "")
    return Escape(kind, facts.get("ref"), action.node.id, facts.get("branch"), subject=subject)


def _is_same(known: Escape, printed: Escape) -> bool:
    """Tell whether two escapes are one. A commit keeps its subject when it is rebased."""
    if known.kind != printed.kind or not (known.ref and printed.ref):
        return known.kind == printed.kind and known.step == printed.step
    if printed.kind == "commit":
        return known.ref.startswith(printed.ref) or known.subject == printed.subject
    if printed.kind == "push":
        return known.branch == printed.branch
    return printed.ref in (known.ref, printed.ref.rpartition("/")[0] + known.ref.replace("#", "/"))


def _branch_of(actions: ActionReader, run: str) -> str:
    fact = actions.evidence.run_facts(run).get("branch")
    return fact.value if fact else ""
