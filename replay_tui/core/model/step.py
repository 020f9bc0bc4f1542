"""The record of a step. It stands apart from the other records, since a hook needs only this."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Kind


@dataclass(frozen=True, kw_only=True)
class Step:
    """A prompt, a message or, if it has a `tool`, a call."""

    run: str
    key: str
    """Unique in the run, and the same when the transcript has grown: an id, or a position."""
    kind: Kind
    at: datetime | None = None
    text: str = ""
    """The words of a prompt or a message, or the brief that a call gives a sub-agent."""
    tool: str = ""
    call_id: str = ""
    said: str = ""
    """What the agent said or thought just before the call."""
    subject: str = ""
    """For the label of a search or another call: what it is about, in a few words."""
    is_poll: bool = False
    """Whether it only waits for more output from a command that is still running."""
    polled_command: str = ""
    """For a poll, the command line that it waits for."""
    arguments: Any = None
    command: str = ""
    folder: str = ""
    """Where the call ran, if not in the run's folder."""
    reads: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    tokens: int | None = None
    """Input and output tokens since the step before, without those read from a cache."""
    after: str = ""
    """After a rewind, the key of the step that this one follows."""
    starts: tuple[str, ...] = ()
    """The runs of the sub-agents that it started, where the step itself names them."""
    is_provisional: bool = False
    """Whether it is the last message so far, and may yet become the `said` of a call."""
    is_abridged: bool = False
    """Whether another file may have the same call more fully, and is then to be preferred."""
    replaces: str = ""
    """The key of a message that an earlier import stored as a step, and that is now `said`."""
    raw: Any = None

    def changed(self, **fields: Any) -> "Step":
        """Give a copy with other values, several times faster than `dataclasses.replace`."""
        step = object.__new__(Step)
        vars(step).update(vars(self), **fields)
        return step
