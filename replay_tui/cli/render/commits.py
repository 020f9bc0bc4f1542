"""A commit with its runs and prompts, and the commits of a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import long_time, one_line
from replay_tui.cli.output import dim, styled

if TYPE_CHECKING:
    from replay_tui.api.results.commits import CommitLink, CommitView, RunInCommit

_MOST_STEPS_NAMED = 6
_LINES_WIDTH = 12


def commit_lines(snapshot: Snapshot, view: CommitView) -> Iterator[str]:
    commit = view.commit
    yield f"{styled(commit.id[:8], fg='yellow')} {styled(one_line(commit.subject), bold=True)}"
    merge = ["a merge, shown with all that it brought in"] if len(commit.parents) > 1 else []
    yield dim(" · ".join([one_line(commit.author), long_time(commit.committed_at), *merge]))
    for run in view.runs:
        yield ""
        yield from _run_lines(snapshot, run)
    if not view.runs:
        yield "\nNo recorded run is linked to it."
    yield from (f"\n{note}" for note in view.notes)


def link_lines(links: Sequence[CommitLink]) -> Iterator[str]:
    if links:
        yield styled(f"\nCommits ({len(links)})", bold=True)
    for link in links:
        about = link.share.in_words
        yield f"{styled(link.commit[:8], fg='yellow')} {one_line(link.subject)}  {dim(about)}"


def _run_lines(snapshot: Snapshot, run: RunInCommit) -> Iterator[str]:
    name = dim(one_line(snapshot.short_run_name(run.id)))
    yield f"{name} {styled(one_line(run.title, 80), bold=True)}  {run.share.in_words}"
    for prompt in run.prompts:
        lines = prompt.share.lines_changed or "committed"
        yield f"  {lines:>{_LINES_WIDTH}}  {one_line(prompt.text, 100) or 'No prompt is recorded.'}"
        names = [snapshot.short_name(step) for step in prompt.steps[:_MOST_STEPS_NAMED]]
        if more := len(prompt.steps[_MOST_STEPS_NAMED:]):
            names.append(f"and {more:,} more")
        yield dim(f"  {'':{_LINES_WIDTH}}  {one_line(' '.join(names))}")
