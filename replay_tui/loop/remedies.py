"""Earlier calls that failed with some error, and what then made them pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import merge
from itertools import islice

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.facts import check_of, did_nothing, went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.evidence import Evidence
from replay_tui.history.search.matches import Match, search
from replay_tui.history.search.query import Query
from replay_tui.loop.analyzers.commands import call_names
from replay_tui.loop.analyzers.recovery import bare_command, recovery_from

_FAILURES_READ = 25
_LINES_TRIED = 4
_LONGEST_LINE = 400
_FEWEST_WORDS, _MOST_WORDS = 3, 8
_FEW_STEPS = 4
_SIGN_OF_AN_ERROR = re.compile(r"(?i)error|exception|fail|panic|fatal|undefined|cannot|not |no ")
# Paths, times and addresses differ from one failure to the next, and often so do names.
_PLACES = re.compile(r"\S*(?:/|\.\w+:\d)\S*|\b\d\w*")
_NAMES = re.compile(
    r"""(?<!\w)(["'`]).*?\1|\b(?!\w*(?:Error|Exception)\b)\w+(?:[A-Z_]|\.\w)[\w.]*"""
)
_WORD = re.compile(r"[^\W\d]\w{2,}")


@dataclass(frozen=True)
class Remedy:
    """A failure and, if it was fixed, the call that `passed` and the changes `between` them."""

    failure: Node
    excerpt: str
    passed: Node | None = None
    between: tuple[Node, ...] = ()

    @property
    def has_passed_again(self) -> bool:
        """Tell whether it is the same command that passed. Another may have done something else."""
        return self.passed is not None and _passes_again(self.passed, self.failure)


def remedies_for(graph: Graph, evidence: Evidence, text: str) -> list[Remedy]:
    """Find one failure with this error in each run, the most useful first."""
    for line in _error_lines(text):
        found: dict[str, Remedy] = {}
        for words in dict.fromkeys(_queries(line)):
            for match in islice(_failures_with(graph, evidence, words), _FAILURES_READ):
                if (run := match.run or match.id) not in found:
                    found[run] = _remedy(graph, match)
        if found:
            return sorted(found.values(), key=_usefulness)
    return []


def _usefulness(remedy: Remedy) -> tuple[bool, ...]:
    """Give the key that sorts first the failures whose own command passed after a few changes."""
    return remedy.passed is None, not remedy.has_passed_again, len(remedy.between) > _FEW_STEPS


def _error_lines(text: str) -> list[str]:
    """Pick the lines that most look like an error message."""
    lines = [line[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
    lines.sort(key=lambda line: (len(_words_of(line)) < 2, not _SIGN_OF_AN_ERROR.search(line)))
    return lines[:_LINES_TRIED]


def _queries(line: str) -> Iterator[tuple[str, ...]]:
    """Give the words to search for: all of the line's, and then those that are not names."""
    if exact := _words_of(line):
        yield exact
    if len(general := _words_of(_NAMES.sub(" ", _PLACES.sub(" ", line)))) >= _FEWEST_WORDS:
        yield general


def _words_of(line: str) -> tuple[str, ...]:
    words = dict.fromkeys(_WORD.findall(_PLACES.sub(" ", line).lower()))
    return tuple(words)[:_MOST_WORDS]


def _failures_with(graph: Graph, evidence: Evidence, words: tuple[str, ...]) -> Iterator[Match]:
    selections = (
        Selection(statuses=["error"]),
        Selection(statuses=["ok", "unknown"], checks=["failed"]),
    )
    found = [search(graph, evidence, Query(words, selection)) for selection in selections]
    newest = merge(*found, key=lambda match: graph[match.id].created_at, reverse=True)
    return (match for match in newest if not did_nothing(graph[match.id]))


def _remedy(graph: Graph, match: Match) -> Remedy:
    failure = graph[match.id]
    unfixed = Remedy(failure, match.excerpt)
    run = graph.run_steps(failure.run) if failure.run else [failure]
    index = next(i for i, step in enumerate(run) if step.id == failure.id)
    later = run[index + 1 :]
    passed = next((step for step in later if _passes_again(step, failure)), None)
    if (passed := passed or recovery_from(run, index).by) is None:
        return unfixed
    between = tuple(filter(_may_have_helped, later[: later.index(passed)]))
    return replace(unfixed, passed=passed, between=between)


def _passes_again(step: Node, failure: Node) -> bool:
    if check_of(failure):
        return check_of(step) == "passed" and bare_command(step) == bare_command(failure)
    # A step holds only the start of a long command, which does not tell two of them apart.
    is_whole = bool(failure.command) and not failure.command.endswith("…")
    return is_whole and step.command == failure.command and step.status == "ok"


def _may_have_helped(step: Node) -> bool:
    if not step.is_action or went_wrong(step):
        return False
    return step.kind == "edit" or bool(not check_of(step) and call_names(step.command))
