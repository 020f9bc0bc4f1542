"""The base class for data that is validated on reading: events, policies and reports."""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import format_time, try_parse_time


def _validate_time(value: Any) -> datetime:
    time = try_parse_time(value.isoformat() if isinstance(value, date) else str(value))
    if time is None:
        raise ValueError(f"{value!r} is not a time like 2026-02-05 or 2026-02-05T12:00:00Z")
    return time


Time = Annotated[datetime, PlainValidator(_validate_time), PlainSerializer(format_time)]


class Model(BaseModel):
    # Most commands use few of the models that they import, so each is built at its first use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def to_json(self) -> Json:
        # Python mode, because pydantic's JSON mode refuses half surrogates.
        plain: Json = _with_lists(self.model_dump())
        return plain


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return [_with_lists(item) for item in value] if isinstance(value, list | tuple) else value


def describe_invalid(error: ValidationError) -> str:
    """Describe the first fault that validation found, as `field: cause`."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {cause}" if place else cause
