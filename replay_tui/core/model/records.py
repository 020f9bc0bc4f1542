"""The records that every importer yields, and the rescue too. No later stage sees a transcript.

An importer translates and nothing more: ids, links, labels, relative paths, redaction and
evidence are the writer's. It yields a `Run` before that run's steps, steps in recorded order,
a `Result` for each call that has one, and a `Response` wherever tokens are counted.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.step import Step as Step


class TitleRank(IntEnum):
    """Where a title comes from. A higher rank wins, however old it is. The numbers are stored."""

    PLACEHOLDER = 0
    FIRST_PROMPT = 1
    SUMMARY = 2
    GIVEN = 3
    CHOSEN_BY_USER = 4


@dataclass(frozen=True, kw_only=True)
class Run:
    """What is known of a run. Yield it again when more is: set fields replace the earlier ones."""

    id: str
    agent: str = ""
    model: str = ""
    title: str = ""
    """By default, the start of the first prompt."""
    title_rank: TitleRank = TitleRank.GIVEN
    branch: str = ""
    commit: str = ""
    """The commit that was checked out when it started."""
    updated_at: datetime | None = None
    """When the transcript was last written, where it says so."""
    folder: str = ""
    parent: str = ""
    """For a sub-agent, the run that started it."""
    started_by: str = ""
    """The key of the parent's step that started it, where the sub-agent's records say."""
    origin: str = ""
    """Another way to find the call that started it: its id, or its result's `started_run`."""
    forked_after: str = ""
    """For a fork, the key of the parent's step after which it branched off."""
    is_fork: bool | None = None
    """True for a fork whose `forked_after` may be unknown. It then follows its parent by time."""
    has_two_forms: bool | None = None
    """True if the agent keeps it both abridged and in full, with other keys. The full form wins."""
    wanted_id: str = ""
    """The id to store it under, where that may not be unique. `id` is then only temporary."""
    keys: tuple[str, ...] = ()
    """With `wanted_id`, the keys of its prompts and calls, which tell it from those other runs."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of the call that has the same `key`."""

    run: str
    key: str
    failed: bool | None
    """None where the transcript does not say."""
    output: str = ""
    exit_code: int | None = None
    at: datetime | None = None
    duration_ms: int | None = None
    """By default, the time between the call and the result."""
    edits: tuple[Edit, ...] = ()
    """Replaces the call's edits, where the result tells them better."""
    before: Mapping[str, str | None] = field(default_factory=dict)
    """Files as they were before the edits, by the edits' paths. None for one that was created."""
    started_run: str = ""
    """The sub-agent's run that the call started, where the result says."""
    is_running: bool = False
    """Whether the command goes on in the background. A later result then replaces this one."""
    was_declined: bool = False
    """Whether the transcript marks the call as one that was not allowed to run."""
    raw: Any = None


@dataclass(frozen=True)
class Usage:
    """Token counts. `input` leaves out what was read from a cache or written to one."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, which costs more."""

    @property
    def tokens(self) -> int:
        """The input and output tokens, without those read from a cache."""
        return self.input + self.cache_write + self.output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(count + getattr(other, name) for name, count in vars(self).items()))

    def to_json(self) -> dict[str, int]:
        return dict(vars(self))


@dataclass(frozen=True, kw_only=True)
class Response:
    """One answer of a model, and what it used. Of several snapshots, the fullest counts."""

    run: str
    key: str
    """Unique among the run's responses, and the same when the transcript has grown."""
    usage: Usage
    id: str = ""
    """The provider's id for it, by which a copy in another run is recognised."""
    at: datetime | None = None
    model: str = ""
    """By default, the run's."""
    is_repeat: bool = False
    """Whether it only counts other responses again, as an outer layer of a framework does."""


Record = Run | Step | Result | Response
