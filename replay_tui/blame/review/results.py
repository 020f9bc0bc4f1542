"""A review: the hunks of a diff, with the steps, the prompts and the checks behind them."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from replay_tui.blame.review.checks import HunkCheck
from replay_tui.core.base.jsontext import Json
from replay_tui.core.effects.checks.coverage import needs_check
from replay_tui.history.step_context import StepOrigin

Status = Literal["failed", "none", "unknown", "untested", "passed", "exempt", "untraced"]
"""How well a hunk or a file was checked, the worst first.

`untested` passed only a linter or a build, `exempt` needs no check, and `untraced` has no step.
"""


@dataclass(frozen=True)
class ReviewedHunk:
    start: int
    end: int
    """Its last line. A hunk that only deletes ends just before it starts."""
    removed: tuple[str, ...]
    steps: tuple[str, ...]
    """Oldest first. Empty if no recorded step made it, which does not mean that a person did."""
    check: HunkCheck
    check_step: str | None
    is_tested: bool
    """Whether tests ran after its last edit, and not only a linter or a build."""
    first_lines: dict[str, int]
    """The first of its lines that each step wrote."""
    old_start: int
    """Where its removed lines began, in the file as it was."""

    @property
    def added(self) -> int:
        return self.end - self.start + 1

    def to_json(self) -> Json:
        sizes = {"added": self.added, "removed": len(self.removed)}
        fields = {name: value for name, value in vars(self).items() if name != "first_lines"}
        return fields | sizes | {"steps": list(self.steps)}


@dataclass(frozen=True)
class ReviewedFile:
    path: str
    old_path: str | None
    """None if the file is new."""
    is_deleted: bool
    is_binary: bool
    hunks: tuple[ReviewedHunk, ...]
    attributed: int
    """How many of the added lines have a step."""

    @property
    def added(self) -> int:
        return sum(hunk.added for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(len(hunk.removed) for hunk in self.hunks)

    @property
    def needs_check(self) -> bool:
        """Tell whether a missing check is worth a look. Prose needs none."""
        return needs_check(self.path)

    @property
    def status(self) -> Status:
        """Give the worst status of its hunks.

        If steps wrote less than half of its added lines, a good status becomes `untraced`: a check
        that passed after a small part of the change says little about the rest.
        """
        worst: Status = min(
            map(self.status_of, self.hunks), key=get_args(Status).index, default="untraced"
        )
        is_mostly_untraced = 2 * self.attributed < self.added
        return (
            "untraced"
            if is_mostly_untraced and worst in ("untested", "passed", "exempt")
            else worst
        )

    def status_of(self, hunk: ReviewedHunk) -> Status:
        if not hunk.steps:
            return "untraced"
        if not self.needs_check:
            return "exempt" if hunk.check == "none" else hunk.check
        return "untested" if hunk.check == "passed" and not hunk.is_tested else hunk.check

    def to_json(self) -> Json:
        hunks = [hunk.to_json() for hunk in self.hunks]
        return vars(self) | {"status": self.status, "hunks": hunks}


@dataclass(frozen=True)
class Request:
    """What a person asked for, and how much of the diff answers it."""

    prompt: str | None
    """The prompt's id, or None if the steps came before any prompt."""
    run: str
    title: str
    """The run's title."""
    text: str
    steps: tuple[str, ...]
    lines: int
    """The lines that its steps added, and those of the hunks in which they only deleted."""

    def to_json(self) -> Json:
        return vars(self) | {"steps": list(self.steps)}


@dataclass(frozen=True)
class RunFinding:
    """What an analyzer finds in the runs behind a diff."""

    id: str | None
    """None until a pass has recorded it."""
    analyzer: str
    key: str
    severity: str
    summary: str
    evidence: tuple[str, ...]

    def to_json(self) -> Json:
        return vars(self) | {"evidence": list(self.evidence)}


@dataclass(frozen=True)
class Review:
    range: str
    base: str | None
    """The commit that the diff starts from, or None if there is nothing before."""
    rev: str | None
    """The commit in which the files were read, or None for the working tree."""
    files: tuple[ReviewedFile, ...]
    steps: dict[str, StepOrigin]
    """The steps of the hunks, oldest first, and then their checks."""
    requests: tuple[Request, ...]
    """Most lines first."""
    notes: tuple[str, ...]
    """What could not be known, and why."""
    findings: tuple[RunFinding, ...] = ()
    """Worst first."""
    weakened_tests: dict[str, str] = field(default_factory=dict)
    """The files in which the diff weakens tests, each with how. No step need be behind it."""
    short_names: dict[str, str] = field(default_factory=dict)
    """By id: the short name of each step that the review mentions."""

    @property
    def runs(self) -> list[str]:
        """List the runs of the hunks' steps, oldest first."""
        ids = {step for request in self.requests for step in request.steps}
        runs = (origin.run for step, origin in self.steps.items() if step in ids and origin.run)
        return list(dict.fromkeys(runs))

    @property
    def notable_findings(self) -> list[RunFinding]:
        """List the findings above low severity."""
        return [finding for finding in self.findings if finding.severity != "low"]

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    @property
    def attributed(self) -> int:
        return sum(file.attributed for file in self.files)

    def to_json(self) -> Json:
        return {
            "range": self.range,
            "base": self.base,
            "rev": self.rev,
            "runs": self.runs,
            "summary": {
                "added": self.added,
                "attributed": self.attributed,
                "removed": self.removed,
            },
            "files": [file.to_json() for file in self.files],
            "findings": [finding.to_json() for finding in self.findings],
            "weakened_tests": self.weakened_tests,
            "requests": [request.to_json() for request in self.requests],
            "steps": {step: origin.to_json() for step, origin in self.steps.items()},
            "notes": list(self.notes),
        }
