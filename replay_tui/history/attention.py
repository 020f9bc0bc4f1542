"""Finding runs that ended badly, and choosing the few concerns that a digest shows."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from posixpath import basename
from typing import Literal, get_args

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute, is_prose
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import EPOCH
from replay_tui.core.graph.naming import short_name
from replay_tui.core.model.facts import check_of, may_have_edited
from replay_tui.core.model.nodes import Node
from replay_tui.history.runs.summaries import RunSummaries
from replay_tui.history.runs.summary import RunSummary

ConcernKind = Literal["failing_run", "finding", "open_fix", "untested_run"]
_KINDS: tuple[ConcernKind, ...] = get_args(ConcernKind)
_MOST_SHOWN = 7
_LOCAL_FILE = re.compile(r"\.env(?:\..*)?|\.gitignore|\.DS_Store|.*\.(?:log|tmp|bak|orig|rej)")


@dataclass(frozen=True)
class Concern:
    """One thing that needs a look."""

    kind: ConcernKind
    id: str
    """Of the run, the finding or the fix."""
    title: str
    reason: str
    evidence: tuple[str, ...]
    """The ids of the steps that show it, with the one to look at first in front."""
    step: str
    """The short name of that first step."""

    def to_json(self) -> Json:
        return vars(self) | {"evidence": list(self.evidence)}


def shortlist(concerns: Iterable[Concern]) -> list[Concern]:
    """Choose a few concerns, from each kind in turn, so that no kind crowds out another.

    Within a kind, they must come worst first.
    """
    by_kind: dict[ConcernKind, list[Concern]] = {kind: [] for kind in _KINDS}
    for concern in concerns:
        by_kind[concern.kind].append(concern)
    chosen = round_robin(by_kind.values())[:_MOST_SHOWN]
    return sorted(chosen, key=lambda concern: _KINDS.index(concern.kind))


def round_robin(lists: Iterable[list[Concern]]) -> list[Concern]:
    """Take the first of each list, then the second of each, and so on."""
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def unfinished_runs(summaries: RunSummaries, runs: Iterable[RunSummary]) -> Iterator[Concern]:
    """Find the runs that end on a failing check or on untested edits, newest first.

    A run is left out once a later one on its branch has ended on a check that passed.
    """
    passed_at = {
        _branch_and_checkout(run): run.ended_at
        for run in sorted(summaries.oldest_first(), key=_end)
        if run.last_check == "passed" and run.ended_at and not run.parent
    }

    def may_be_unfinished(run: RunSummary) -> bool:
        passed = passed_at.get(_branch_and_checkout(run))
        if run.is_elsewhere or (passed and passed > _end(run)):
            return False
        return run.last_check == "failed" or bool(run.files_changed and not run.last_check)

    def find(run: str) -> Json | None:
        concern = _ending(summaries, summaries.of(run))
        return concern.to_json() if concern else None

    suspects = [run.id for run in sorted(runs, key=_end, reverse=True) if may_be_unfinished(run)]
    for found in filter(None, summaries.endings(suspects, find)):
        yield Concern(**found | {"evidence": tuple(found["evidence"])})


def _end(run: RunSummary) -> datetime:
    return run.ended_at or EPOCH


def _branch_and_checkout(run: RunSummary) -> tuple[str, str]:
    """Key a run by its branch and checkout: a check in one clone does not test another's."""
    return run.branch, run.checkout


def _ending(summaries: RunSummaries, run: RunSummary) -> Concern | None:
    """Look back from a run's end to its last check."""
    graph = summaries.graph
    backwards = (reversed(graph.run_steps(member)) for member in summaries.family(run.id))
    edits: list[Node] = []
    files: dict[str, None] = {}

    def concern(kind: ConcernKind, reason: str, steps: list[Node]) -> Concern:
        ids = tuple(step.id for step in steps)
        return Concern(kind, run.id, run.title, reason, ids, short_name(graph, ids[0]))

    for step in heapq.merge(*backwards, key=lambda step: step.created_at, reverse=True):
        if check := check_of(step):
            if check == "failed" and not edits:
                return concern("failing_run", f"ends on a failing check: {step.label}", [step])
            break
        changed = summaries.checkouts.files(step) if may_have_edited(step) else ()
        if code := list(filter(_needs_a_test, changed)):
            edits.append(step)
            files |= dict.fromkeys(code)
    if not edits:
        return None
    what = basename(next(iter(files))) if len(files) == 1 else count_of(len(files), "file")
    return concern("untested_run", f"ends on untested edits of {what}", edits)


def _needs_a_test(path: str) -> bool:
    """Leave out prose, files outside the project, and local settings and leftovers."""
    return not (is_prose(path) or is_absolute(path) or _LOCAL_FILE.fullmatch(basename(path)))
