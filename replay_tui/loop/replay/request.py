"""What to replay: a candidate and a stretch of the past. A candidate file holds just this."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import parse_duration
from replay_tui.core.base.validation import Model, Time, describe_invalid
from replay_tui.loop.analyzer import Duration
from replay_tui.loop.policy.parsing import invalid_config, read_settings_file, reject_unknown
from replay_tui.loop.policy.policy import as_override
from replay_tui.loop.replay.report import Report


# It is built at once, since programs that call it may look at its signature.
class ReplayRequest(Model, defer_build=False):
    config: Json = Field(default_factory=dict)
    window: Duration | None = None
    since: Time | None = None
    until: Time | None = None
    step: str = "auto"
    """`per-pass`, a duration, or `auto`: daily up to the first pass, and then at each pass."""
    out: str | None = None
    """Where the command line writes the report. A replay itself writes nothing."""

    @field_validator("step")
    @classmethod
    def _check_step(cls, step: str) -> str:
        try:
            if step not in ("auto", "per-pass"):
                parse_duration(step)
        except InputError:
            raise ValueError(f"{step!r} is not per-pass, auto or a duration such as 1d") from None
        return step

    @model_validator(mode="after")
    def _check_start(self) -> Self:
        if self.window and self.since:
            raise ValueError("give a window or a since, not both")
        return self

    @classmethod
    def from_report(cls, report: Report) -> Self:
        """Rebuild the request that gave a report: its candidate, window and step."""
        config = as_override(report.candidate.config)
        return cls(config=config, since=report.since, until=report.until, step=report.step)

    @classmethod
    def load(cls, path: str | PathLike[str] | None, **options: Any) -> Self:
        """Read a candidate file, if there is one. Options that are not None win over the file's."""
        content = {} if path is None else read_settings_file(Path(path))
        given = {name: value for name, value in options.items() if value is not None}
        if given.keys() & {"window", "since"}:
            content |= {"window": None, "since": None}
        reject_unknown(content, cls.model_fields, f"key in {path}:")
        try:
            return cls.model_validate(content | given)
        except ValidationError as error:
            what = path or "the current policy"
            raise invalid_config(f"Cannot replay {what}: {describe_invalid(error)}.") from None
