"""A transcript that has been found, wherever it is kept."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.source import Source


@dataclass(frozen=True, kw_only=True, eq=False)
class Transcript:
    name: str
    """What warnings call it."""
    open: Callable[[], AbstractContextManager[Source]]
    """Gives it as files, which may last only as long as the context."""
    size: int
    facts: Json
    """Its entry in the scan cache."""
    family: str
    """The same for transcripts that may be growing copies of one run."""
    circumstances: str = ""
    """All that decides how it is read, apart from its bytes. If it changes, it is read again."""
    origin: str = ""
    """The same for sessions that begin with the same history, as one and its fork do."""
    is_live: bool = False
    can_grow: bool = False
    """Whether it is a file to which an agent may append."""
    branch: str = ""
    """The branch of its runs, where they name none."""

    @property
    def was_imported(self) -> bool:
        """Tell whether the cache knows of an import of it, or of a shorter state of it."""
        return bool(self.facts.get("imported") or self.facts.get("earlier"))
