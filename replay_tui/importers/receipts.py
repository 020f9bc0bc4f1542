"""What the scan cache keeps of a transcript's import, so that the next does no work twice."""

from dataclasses import dataclass, field
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.graph import Graph
from replay_tui.core.store.evidence import Evidence
from replay_tui.importers.reading.bookmarks import Bookmark, FilePrefix
from replay_tui.importers.reading.source import Source, SourceWarning


@dataclass(frozen=True)
class Receipt:
    circumstances: str
    """As in `Transcript`."""
    last_step: str | None
    ledger_state: str
    warnings: list[Json] = field(default_factory=list)
    place: list[Any] | None = None
    """The last bookmark, the beginning of the file that it is in, and the lines with secrets."""

    def is_in(self, graph: Graph, evidence: Evidence) -> bool:
        """Tell whether the store, which may have been replaced, still has what was imported."""
        step = graph.get(self.last_step) if self.last_step else None
        return step is not None and step.text("input") in evidence

    def ends_run(self, graph: Graph) -> bool:
        """Tell whether the last step is still its run's last: a longer copy may have gone on."""
        step = graph.get(self.last_step) if self.last_step else None
        return step is not None and graph.last_step(step.run) == step

    def resumed(self, source: Source) -> Source | None:
        """Give a source that begins at the bookmark, if the file has only grown since."""
        if self.place is None:
            return None
        bookmark, beginning, lines_with_secrets = self.place
        if not FilePrefix(*beginning).is_start_of(source.path):
            return None
        rest = source.afresh()
        rest.start = rest.last_bookmark = Bookmark(*bookmark)
        rest.lines_with_secrets = set(lines_with_secrets)
        earlier = (SourceWarning(**fields) for fields in self.warnings)
        rest.warnings = [warning for warning in earlier if warning.line <= rest.start.line]
        return rest


def place_in(source: Source) -> list[Any] | None:
    """Note where reading could go on in a source that has just been read."""
    if source.last_bookmark is None:
        return None
    beginning = FilePrefix.of(source.path, source.path.stat().st_size)
    return [source.last_bookmark, beginning, sorted(source.lines_with_secrets)]
