"""What an analyzer is: a pure function of a view, typed parameters and `now`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.times import parse_duration
from replay_tui.loop.findings import Finding, Signal
from replay_tui.loop.view import PrefixView

Reads = Literal["evidence", "model", "totals", "command"]
WHY_NOT_REPLAYED: dict[Reads, str] = {
    "model": "asks a model",
    "totals": "reads totals with no time index",
    "command": "runs an external command",
}


def _check_duration(text: str) -> str:
    try:
        parse_duration(text)
    except InputError as error:
        raise ValueError(error.message) from None
    return text


Duration = Annotated[str, AfterValidator(_check_duration)]


class Params(BaseModel):
    """The base of an analyzer's parameters, which the policy's `params` set.

    Give every field of a subclass a default.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


def if_called_since(view: PrefixView, finding: Finding, approved_at: datetime) -> datetime | None:
    """Give the time of approval if the finding's tool has been called since, and else None.

    This is the default `clean_since`: a finding could only have recurred through such a call.
    """
    example = view.node(finding.evidence[-1]) if finding.evidence else None
    return approved_at if view.steps(approved_at, tool=example.tool if example else None) else None


@dataclass(frozen=True, kw_only=True)
class Analyzer:
    """A named check of the history, which raises a signal for each thing that it finds."""

    name: str
    analyze: Callable[[PrefixView, Any, datetime], Iterable[Signal]]
    reads: Reads
    """Only an analyzer that reads nothing but `evidence`, through its view, can be replayed."""
    params: type[Params] = Params
    about: str = ""
    version: int = 1
    """Raise it when the same history and parameters come to give other findings."""
    clean_since: Callable[[PrefixView, Finding, datetime], datetime | None] = if_called_since
    """Gives the time since which an approved finding has not recurred, or None if it could not."""
