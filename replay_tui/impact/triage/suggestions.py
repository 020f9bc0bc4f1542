"""Fixes from git: the commits that look like bug fixes, with the steps whose lines they changed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import partial

from replay_tui.blame.commits.contents import CommitContents
from replay_tui.blame.fixed_by import SourceLine, Suspect, fixed_by
from replay_tui.blame.lines import Blamer
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_prose
from replay_tui.core.base.times import format_time
from replay_tui.core.graph.runs import earliest_start
from replay_tui.core.repository.commits import Commit, commits_in, read_commit
from replay_tui.core.repository.diffs import FileDiff
from replay_tui.core.repository.git import GitFailed
from replay_tui.core.repository.ranges import resolve_range
from replay_tui.history.runs.cache import RunCache
from replay_tui.impact.triage.dismissals import standing_dismissals

DEFAULT_LIMIT = 20

_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|revert(?:s|ed)?|regression)\b"
    r"|^(?:correct|repair)\b"
)
_FIX_TYPE = re.compile(r"(?i)^fix(?:\(.*?\))?!?:\s*")
_OTHER_TYPE = re.compile(r"(?i)(?:feat|docs?|style|chore|refactor|tests?|ci)(?:\(.*?\))?!?:")
_COSMETIC_TOPICS = (
    r"(?:typos?|spelling|wording|lint\w*|formatting|whitespace|comments?|docs?|readme)"
)
_COSMETIC = re.compile(
    rf"(?i)^fix\w*\W+(?:\w+ )?{_COSMETIC_TOPICS}\b(?:\):|$| (?:in|errors?|issues?)\b)"
)
_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py)$|(?:[._](?:test|spec)|Tests?)\.\w+$"
)
_COMMENT = re.compile(r"\s*(?://|/\*|[#*](?:\s|$))")


@dataclass(frozen=True)
class Suggestion:
    """A commit that could be recorded as a fix of the first of its suspects."""

    commit: Commit
    suspects: tuple[Suspect, ...]
    """Those that wrote code come before those that wrote tests or prose. Then, most lines first."""

    @property
    def steps(self) -> list[str]:
        return [suspect.id for suspect in self.suspects]

    @property
    def label(self) -> str:
        """Give the fix's label: the subject, without a `fix:` that would then stand twice."""
        return _FIX_TYPE.sub("", self.commit.subject) or f"Commit {self.commit.id[:8]}"

    def to_json(self) -> Json:
        return {
            "commit": self.commit.id,
            "subject": self.commit.subject,
            "committed_at": format_time(self.commit.committed_at),
            "steps": self.steps,
            "introduced_by": [suspect.to_json() for suspect in self.suspects],
        }


@dataclass(frozen=True)
class Suggestions:
    suggestions: tuple[Suggestion, ...]
    limit: int | None
    has_more: bool
    """Whether the limit left commits unexamined that look like fixes."""
    unread: tuple[str, ...]
    """The commits that were skipped, since this clone lacks their files."""

    def to_json(self) -> Json:
        suggestions = [each.to_json() for each in self.suggestions]
        return vars(self) | {"suggestions": suggestions, "unread": list(self.unread)}


def looks_like_a_fix(subject: str) -> bool:
    is_other = _OTHER_TYPE.match(subject) or _COSMETIC.match(subject)
    return bool(_FIX.search(subject)) and not is_other


class Suggester:
    """Traces commits to steps, and caches that. `on_step` may raise to cancel."""

    def __init__(self, blamer: Blamer, on_step: Callable[[], None]) -> None:
        self._store, self._blamer, self._on_step = blamer.store, blamer, on_step
        self._graph, self._repository = blamer.graph, blamer.require_repository()
        self._contents = CommitContents(blamer, on_step)
        self._cache = RunCache(blamer.store, "suggestions")
        self.unread: list[str] = []
        self.has_more = False

    def waiting(self, range: str | None) -> Iterator[Suggestion]:
        """Give the suggestions that are neither recorded nor dismissed, newest first."""
        settled = {fix.text("commit") for fix in self._graph.fixes()}
        settled.update(standing_dismissals(self._store.ledger()))
        commits = self._commits(range)
        likely = [c for c in commits if c.id not in settled and looks_like_a_fix(c.subject)]
        for commit in likely:
            self.has_more = commit is not likely[-1]
            try:
                suggestion = self._suggestion(commit)
            except GitFailed:
                self.unread.append(commit.id)
                continue
            if suggestion.suspects:
                yield suggestion

    def to_record(self, revision: str) -> Suggestion:
        """Give the suggestion for a commit, whatever its subject, or say why there is none."""
        commit = read_commit(self._repository, self._repository.commit(revision))
        for fix in self._graph.fixes():
            if fix.text("commit") == commit.id:
                raise InputError(f"Commit {commit.id[:8]} is recorded already, as {fix.short_id}.")
        suggestion = self._suggestion(commit)
        if not suggestion.suspects:
            cause = f"Commit {commit.id[:8]} changes no line that a recorded step wrote"
            raise InputError(f"{cause}. Name the step: `fix STEP LABEL --commit {commit.id[:8]}`.")
        return suggestion

    def _suggestion(self, commit: Commit) -> Suggestion:
        key = f"{commit.id}/{self._contents.state_at(commit)}"
        traced = self._cache.get(key, partial(self._trace, commit))
        others = (each for each in self._cache if not each.startswith(commit.id))
        self._cache.save([key, *others], self._graph)
        suspects = (Suspect(step, tuple(SourceLine(*p) for p in places)) for step, places in traced)
        return Suggestion(commit, tuple(sorted(suspects, key=_lines_of_code, reverse=True)))

    def _commits(self, range: str | None) -> list[Commit]:
        repository = self._repository
        base, head = None, repository.head
        if range:
            span = resolve_range(repository, range)
            base, head = span.base, span.head
        if head is None:
            return []
        if range and ".." not in range:
            return [read_commit(repository, head)]
        # No commit from before the first run can have changed a step's lines.
        since = earliest_start(self._graph, self._graph.run_ids())
        return commits_in(repository, base, head, since)

    def _trace(self, commit: Commit) -> list[object]:
        def removes_lines(file: FileDiff) -> bool:
            self._on_step()
            return any(hunk.removed for hunk in file.hunks)

        if not commit.parents:
            return []
        suspects = fixed_by(self._blamer, commit.id, removes_lines).introduced_by
        return [astuple(suspect) for suspect in suspects]


def _lines_of_code(suspect: Suspect) -> int:
    return sum(
        not (is_prose(place.path) or _TEST_PATH.search(place.path) or _COMMENT.match(place.text))
        for place in suspect.places
    )
