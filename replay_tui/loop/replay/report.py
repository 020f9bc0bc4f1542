"""A replay's report. It is always a comparison of two arms."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError

from replay_tui.core.base.decoding import read_text
from replay_tui.core.base.errors import InputError, cannot_read
from replay_tui.core.base.files import write_output
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.validation import Model, Time, describe_invalid
from replay_tui.loop.findings import Finding, FindingOutcome
from replay_tui.loop.rules.rule import GuardAction

ReplayVerdict = Literal["better", "worse", "mixed", "same", "not_enough_evidence"]
ReviewStatus = Literal["approved", "rejected", "never_reviewed", "never_proposed"]
Fate = Literal["refused", "failed", "undone", "kept"]

_FIELDS_ADDED_AFTER_0_1 = ("guards", "examples", "outdated")


def stale_report(cause: str) -> InputError:
    return InputError(f"{cause} Replay the candidate again.", "loop.stale_report")


class NotRun(Model):
    """An analyzer that was left out, and why."""

    what: str
    reason: str


class Outdated(Model):
    """Recorded passes that ran another version of an analyzer than the replay does."""

    analyzer: str
    recorded_version: int
    version: int
    passes: int
    until: Time
    """The time of the last of those passes."""
    not_reproduced: tuple[str, ...]
    """The ids of the findings that those passes raised, and that the replay does not."""


class JudgedFinding(Finding):
    """A finding, with its review and its outcome."""

    review: ReviewStatus
    outcome: FindingOutcome | None = None
    recorded: str | None = None
    """The id of the matching finding that a pass recorded, whose review it shares."""
    hindsight: str | None = None
    """If its review was made in hindsight, the id of the finding that was reviewed."""
    note: str = ""

    @property
    def is_judged(self) -> bool:
        return self.review in ("approved", "rejected")


class Tally(Model):
    """How many findings there are, by their review and by their outcome."""

    findings: int = 0
    approved: int = 0
    rejected: int = 0
    never_reviewed: int = 0
    never_proposed: int = 0
    regressed: int = 0
    held: int = 0

    @property
    def unjudged(self) -> int:
        return self.never_reviewed + self.never_proposed


class MatchedCall(Model):
    """A past call that a guard matches, and what really came next."""

    step: str
    at: Time
    example: str
    fate: Fate


class Guard(Model):
    """A guard's backtest: the `steps` that it matches, out `of` all calls, and their fates."""

    action: GuardAction
    of: int
    steps: tuple[str, ...]
    refused: int
    failed: int
    undone: int
    kept: int
    calls: tuple[MatchedCall, ...]


class Arm(Model):
    """What one policy raised over the replay."""

    config: Json
    total: Tally
    per_analyzer: dict[str, Tally]
    queue_per_step: tuple[int, ...]
    findings: tuple[JudgedFinding, ...]
    guards: dict[str, Guard] = Field(default_factory=dict)


class Delta(Model):
    """The findings that only one arm raised, by that arm and by their review."""

    lost_approved: tuple[JudgedFinding, ...]
    gained_approved: tuple[JudgedFinding, ...]
    avoided_rejected: tuple[JudgedFinding, ...]
    added_rejected: tuple[JudgedFinding, ...]
    new_unjudged: tuple[JudgedFinding, ...]
    dropped_unjudged: tuple[JudgedFinding, ...]

    @property
    def unjudged(self) -> int:
        return len(self.new_unjudged) + len(self.dropped_unjudged)

    @property
    def judged(self) -> int:
        return sum(len(findings) for _, findings in self) - self.unjudged


class Report(Model):
    report_id: str
    since: Time
    until: Time
    step: str
    steps: int
    verdict: ReplayVerdict
    not_replayed: tuple[NotRun, ...]
    incumbent: Arm
    candidate: Arm
    delta: Delta
    outdated: tuple[Outdated, ...] = ()

    def sealed(self) -> Self:
        """Copy the report with an id that hashes all the rest, so that an edit shows."""
        content = _without_later_fields(self.to_json() | {"report_id": ""})
        return self.model_copy(update={"report_id": "report_" + content_hash(content)})

    def save(self, path: str | PathLike[str]) -> None:
        write_output(Path(path), f"{json.dumps(self.to_json(), indent=2)}\n".encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved report, or what `loop replay --json` printed."""
        try:
            content = json.loads(read_text(Path(path)))
        except OSError as error:
            raise cannot_read(error) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a replay report: {error}.") from error
        return cls.from_json(content, str(path))

    @classmethod
    def from_json(cls, content: Any, source: str) -> Self:
        """Validate a report, or an answer that holds one. `source` names it in an error."""
        content = content.get("report", content) if isinstance(content, dict) else content
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            cause = describe_invalid(error)
            if isinstance(content, dict) and "report_id" in content:
                raise stale_report(f"{source} was edited ({cause}).") from None
            raise InputError(f"{source} is not a replay report: {cause}.") from None


def _without_later_fields(value: Any) -> Any:
    """Drop the empty fields that release 0.1.0 did not have, so that its reports keep their ids."""
    if isinstance(value, list):
        return list(map(_without_later_fields, value))
    if not isinstance(value, dict):
        return value
    return {
        name: item if name == "config" else _without_later_fields(item)
        for name, item in value.items()
        if item or name not in _FIELDS_ADDED_AFTER_0_1
    }
