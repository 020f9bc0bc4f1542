"""The files that the Code screen lists, each with the lines in it that stand out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import basename

from replay_tui.api.results.blame import Place
from replay_tui.api.results.review import Review, ReviewedFile, RunFinding
from replay_tui.api.text import count_of

# In the order in which they deserve a reviewer's time.
_HEADINGS = {
    "failed": "Last check failed",
    "finding": "With a finding",
    "none": "Not checked",
    "unknown": "Check unclear",
    "passed": "Checked",
    "exempt": "Needs no check",
    "no step": "No recorded step",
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
    """Where the hunks start that deserve a look, the worst first."""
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

    def stops(self, only_concerns: bool = False) -> list[Place]:
        """List where each span starts, file after file."""
        return [
            Place(file.path, span.start)
            for file in self.files
            for span in file.spans
            if not only_concerns or span.start in file.concerns
        ]


def of_review(review: Review) -> Listing:
    """List a range's files under headings, the worst first, and under each the largest first."""
    groups: dict[str, list[ListedFile]] = {kind: [] for kind in _HEADINGS}
    for file in sorted(review.files, key=lambda file: -file.added):
        listed = _listed(file, review)
        has_step = any(hunk.steps for hunk in file.hunks)
        kind = file.check or ("exempt" if has_step else "no step")
        groups["finding" if listed.findings and kind != "failed" else kind].append(listed)
    rows: list[ListedFile | str] = []
    for group, files in groups.items():
        rows += [_HEADINGS[group], *files] if files else []
    summary = f"{count_of(len(review.files), 'file')} +{review.added:,} −{review.removed:,}"
    return Listing(
        review.range, rows, review.rev, summary=summary if rows else "The range has no changes"
    )


def _listed(file: ReviewedFile, review: Review) -> ListedFile:
    steps = {step for hunk in file.hunks for step in hunk.steps}
    findings = tuple(each for each in review.findings if not steps.isdisjoint(each.evidence))
    named = {step for finding in findings for step in finding.evidence}
    traced = [hunk for hunk in file.hunks if hunk.steps]
    failed = (hunk for hunk in traced if hunk.check == "failed")
    with_finding = (hunk for hunk in traced if not named.isdisjoint(hunk.steps))
    unchecked = (hunk for hunk in traced if hunk.check in ("none", "unknown") and file.needs_check)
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
        concerns=tuple(hunk.start for hunk in (*failed, *with_finding, *unchecked)),
        check=file.check,
        findings=findings,
        is_deleted=file.is_deleted,
        note=note or (f"was {file.old_path}" if file.old_path != file.path else ""),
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
