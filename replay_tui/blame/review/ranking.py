"""What in a review deserves a person's time: each file's group, and the lines to look at."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from replay_tui.blame.review.results import Review, ReviewedFile, ReviewedHunk, RunFinding, Status

Group = Status | Literal["weakened", "finding"]

HEADINGS: dict[Group, str] = {
    "failed": "Last check failed",
    "weakened": "Tests weakened",
    "none": "Not checked",
    "unknown": "Check unclear",
    "untested": "Only linted or built",
    "finding": "With a finding",
    "passed": "Tested",
    "exempt": "Needs no check",
    "untraced": "Little or nothing recorded",
}
"""In the order in which they deserve a reviewer's time."""
STATUS_GLYPHS: dict[Status, str] = {
    "failed": "✗",
    "none": "?",
    "unknown": "?",
    "untested": "○",
    "passed": "✓",
}


class RankedFile(NamedTuple):
    file: ReviewedFile
    group: Group
    findings: tuple[RunFinding, ...]
    """Those that name one of its steps, above low severity."""
    concerns: tuple[int, ...]
    """The lines that deserve a look, the worst first."""


def ranked_files(review: Review) -> list[RankedFile]:
    """List the files by group, the worst first, and within a group the largest first."""
    order = list(HEADINGS)
    ranked = (_ranked(file, review) for file in review.files)
    return sorted(ranked, key=lambda each: (order.index(each.group), -each.file.added))


def _ranked(file: ReviewedFile, review: Review) -> RankedFile:
    steps = {step for hunk in file.hunks for step in hunk.steps}
    findings = tuple(f for f in review.notable_findings if not steps.isdisjoint(f.evidence))
    groups: list[Group] = [file.status]
    if findings:
        groups.append("finding")
    if is_weakened := file.path in review.weakened_tests:
        groups.append("weakened")
    concerns = tuple(_concerns(file, findings, is_weakened))
    return RankedFile(file, min(groups, key=list(HEADINGS).index), findings, concerns)


def _concerns(
    file: ReviewedFile, findings: Iterable[RunFinding], is_weakened: bool
) -> Iterator[int]:
    """Give a line for each failed check, then for each finding, then for each lack of tests."""

    def last_lines(*statuses: Status) -> Iterator[int]:
        hunks = (hunk for hunk in file.hunks if file.status_of(hunk) in statuses)
        return (_line_by(hunk.steps[-1:], hunk) for hunk in hunks)

    yield from last_lines("failed")
    for finding in findings:
        named = next(hunk for hunk in file.hunks if set(hunk.steps) & set(finding.evidence))
        yield _line_by(finding.evidence, named)
    if is_weakened:
        yield from (hunk.start for hunk in file.hunks[:1])
    yield from last_lines("none", "unknown", "untested")


def _line_by(steps: Sequence[str], hunk: ReviewedHunk) -> int:
    """Give the first line of a hunk that one of these steps wrote, or else the hunk's first."""
    lines = (line for step, line in hunk.first_lines.items() if step in steps)
    return min(lines, default=hunk.start)
