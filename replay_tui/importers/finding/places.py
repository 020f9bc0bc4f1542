"""The places in which an import with no path looks."""

from dataclasses import dataclass

from replay_tui.core.base.jsontext import Json


@dataclass(frozen=True)
class TranscriptPlace:
    """An agent's folder, or git's refs, and how many of the project's transcripts it has."""

    agent: str
    """The name of the agent's format, or `git`."""
    path: str
    exists: bool
    transcripts: int

    def to_json(self) -> Json:
        return dict(vars(self))
