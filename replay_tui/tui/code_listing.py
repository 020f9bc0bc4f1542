"""The files that the Code screen lists, each with the lines in it that stand out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import basename

from replay_tui.api.results.blame import Place
from replay_tui.api.results.review import Review, ReviewedFile, ReviewedHunk, RunFinding
from replay_tui.api.text import count_of

# In the order in which they deserve a reviewer's time.
_HEADINGS = {
    "failed": "Last check failed",
    "finding": "With a finding",
    "none": "Not checked",
    "unknown": "Check unclear",
    "untested": "Only linted or built",
    "passed": "Tested",
    "exempt": "Needs no check",
    "no step": "Little or nothing recorded",
}


@dataclass(frozen=True)
class Removal:
    lines: Sequence[str]
    step: str | None
    """The step that took them out, where nothing took their place."""


@dataclass(frozen=True)
class ListedFile:
    path: str
    spans: tuple[range, ...] = ()
    """The marked lines, in order. An empty span is a place where lines were only removed."""
    removed: Mapping[int, Removal] = field(default_factory=dict)
    """What a range removed, by the line that now follows it."""
    concerns: tuple[int, ...] = ()
    """The lines that deserve a look, the worst first."""
    check: str | None = None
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
    sign: str = "+"
    """Stands beside each marked line."""
    summary: str = ""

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
    """List a range's files under headings, the worst first, and under each the largest first."""
    groups: dict[str, list[ListedFile]] = {kind: [] for kind in _HEADINGS}
    for file in sorted(review.files, key=lambda file: -file.added):
        listed = _listed(file, review)
        groups[_group_of(file, listed)].append(listed)
    rows: list[ListedFile | str] = []
    for group, files in groups.items():
        rows += [_HEADINGS[group], *files] if files else []
    summary = f"{count_of(len(review.files), 'file')} +{review.added:,} −{review.removed:,}"
    return Listing(
        review.range, rows, review.rev, summary=summary if rows else "The range has no changes"
    )


def _group_of(file: ReviewedFile, listed: ListedFile) -> str:
    if listed.findings and listed.check != "failed":
        return "finding"
    if listed.check == "passed" and any(_is_untested(file, hunk) for hunk in file.hunks):
        return "untested"
    return listed.check or ("exempt" if _is_traced(file) else "no step")


def _is_untested(file: ReviewedFile, hunk: ReviewedHunk) -> bool:
    return bool(hunk.steps) and file.needs_check and not hunk.is_tested


def _is_traced(file: ReviewedFile) -> bool:
    """Tell whether steps account for most of a change. A check after a sliver of it says little."""
    return any(hunk.steps for hunk in file.hunks) and 2 * file.attributed >= file.added


def _listed(file: ReviewedFile, review: Review) -> ListedFile:
    steps = {step for hunk in file.hunks for step in hunk.steps}
    findings = tuple(each for each in review.findings if not steps.isdisjoint(each.evidence))
    note = "deleted" if file.is_deleted else "new" if file.old_path is None else ""
    return ListedFile(
        path=file.path,
        spans=tuple(range(hunk.start, hunk.end + 1) for hunk in file.hunks),
        removed={
            hunk.start: Removal(
                hunk.removed, hunk.steps[-1] if hunk.steps and not hunk.added else None
            )
            for hunk in file.hunks
            if hunk.removed
        },
        concerns=tuple(_concerns(file, findings)),
        check=None if file.check == "passed" and not _is_traced(file) else file.check,
        findings=findings,
        is_deleted=file.is_deleted,
        note=note or (f"was {file.old_path}" if file.old_path != file.path else ""),
    )


def _concerns(file: ReviewedFile, findings: Iterable[RunFinding]) -> Iterator[int]:
    """Give a line for each failed check, then for each finding, then for each lack of tests."""
    traced = [hunk for hunk in file.hunks if hunk.steps]

    def line_by(steps: Sequence[str], hunk: ReviewedHunk) -> int:
        lines = (line for step, line in hunk.first_lines.items() if step in steps)
        return min(lines, default=hunk.start)

    yield from (line_by(hunk.steps[-1:], hunk) for hunk in traced if hunk.check == "failed")
    for finding in findings:
        named = next(hunk for hunk in traced if set(hunk.steps) & set(finding.evidence))
        yield line_by(finding.evidence, named)
    for hunk in traced:
        if _is_untested(file, hunk) or (hunk.check == "unknown" and file.needs_check):
            yield line_by(hunk.steps[-1:], hunk)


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
