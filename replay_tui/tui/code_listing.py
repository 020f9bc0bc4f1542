"""The files that the Code screen lists, each with the lines in it that stand out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from posixpath import basename

from replay_tui.api.results.blame import Place
from replay_tui.api.results.review import (
    HEADINGS,
    RankedFile,
    Review,
    RunFinding,
    Status,
    ranked_files,
)
from replay_tui.api.text import count_of


@dataclass(frozen=True)
class Removal:
    lines: Sequence[str]
    step: str | None
    """The step that took them out, where nothing took their place."""
    old_path: str
    old_start: int
    """Where they stood, in the commit that the range starts from."""


@dataclass(frozen=True)
class ListedFile:
    path: str
    spans: tuple[range, ...] = ()
    """The marked lines, in order. An empty span is a place where lines were only removed."""
    removed: Mapping[int, Removal] = field(default_factory=dict)
    """What a range removed, by the line that now follows it."""
    concerns: tuple[int, ...] = ()
    """The lines that need a look, the worst first."""
    status: Status = "untraced"
    findings: tuple[RunFinding, ...] = ()
    is_deleted: bool = False
    note: str = ""

    @property
    def first_stop(self) -> int:
        return next(iter((*self.concerns, *(span.start for span in self.spans))), 1)

    @property
    def removed_count(self) -> int:
        return sum(len(removal.lines) for removal in self.removed.values())

    @property
    def marked_count(self) -> int:
        return sum(map(len, self.spans))


@dataclass(frozen=True)
class Listing:
    title: str
    rows: Sequence[ListedFile | str] = ()
    """A string is a heading."""
    rev: str | None = None
    """The commit that the files are read in, or None for the working tree."""
    base: str | None = None
    """The commit that a range starts from."""
    sign: str = "+"
    """Stands beside each marked line."""
    summary: str = ""
    notes: Sequence[str] = ()
    """What could not be known of a range, and why."""

    @property
    def files(self) -> list[ListedFile]:
        return [row for row in self.rows if isinstance(row, ListedFile)]

    @property
    def span_starts(self) -> list[Place]:
        return [Place(file.path, span.start) for file in self.files for span in file.spans]

    @property
    def concerns(self) -> list[Place]:
        return [Place(file.path, line) for file in self.files for line in sorted(file.concerns)]


def of_review(review: Review) -> Listing:
    """List a range's files under their groups' headings."""
    rows: list[ListedFile | str] = []
    for group, files in groupby(ranked_files(review), lambda ranked: ranked.group):
        rows += [HEADINGS[group], *(_listed(ranked, review) for ranked in files)]
    size = f"{count_of(len(review.files), 'file')} +{review.added:,} −{review.removed:,}"
    summary = size if rows else "No changes to review"
    return Listing(review.range, rows, review.rev, review.base, summary=summary, notes=review.notes)


def _listed(ranked: RankedFile, review: Review) -> ListedFile:
    file = ranked.file
    note = "deleted" if file.is_deleted else "new" if file.old_path is None else ""
    note = note or (f"was {file.old_path}" if file.old_path != file.path else "")
    return ListedFile(
        path=file.path,
        spans=tuple(range(hunk.start, hunk.end + 1) for hunk in file.hunks),
        removed={
            hunk.start: Removal(
                hunk.removed,
                hunk.steps[-1] if hunk.steps and not hunk.added else None,
                file.old_path or file.path,
                hunk.old_start,
            )
            for hunk in file.hunks
            if hunk.removed
        },
        concerns=ranked.concerns,
        status=file.status,
        findings=ranked.findings,
        is_deleted=file.is_deleted,
        note=review.weakened_tests.get(file.path, note),
    )


def of_standing_lines(name: str, spans: Mapping[str, Sequence[range]]) -> Listing:
    files = [ListedFile(path, tuple(each)) for path, each in spans.items()]
    return Listing(f"Lines of {name} today", files, sign="◆")


def matching(paths: Iterable[str], typed: str) -> list[str]:
    """Keep the paths that hold every typed word, those whose own name fits best first."""
    words = typed.lower().removeprefix("./").split()
    whole = " ".join(words)

    def distance(path: str) -> tuple[bool, bool, bool, int]:
        name = basename(path)
        is_named = whole in (name, name.partition(".")[0]) or path.endswith(f"/{whole}")
        return path != whole, not is_named, not any(word in name for word in words), len(name)

    found = [path for path in paths if all(word in path.lower() for word in words)]
    return sorted(found, key=lambda path: distance(path.lower())) if words else found
