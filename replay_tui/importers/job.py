"""One transcript that is open to be read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from replay_tui.core.model.records import Record, Run
from replay_tui.importers.formats import format_named
from replay_tui.importers.reading.source import Source


@dataclass(frozen=True)
class Job:
    """All that reading a transcript takes. It can be sent to another process."""

    format_name: str
    source: Source
    branch: str = ""
    """The branch that each main run starts on, unless its own records name one."""

    def records(self) -> Iterator[Record]:
        started: set[str] = set()
        for record in format_named(self.format_name).read(self.source):
            if self.branch and isinstance(record, Run) and record.id not in started:
                started.add(record.id)
                if not (record.branch or record.parent):
                    record = replace(record, branch=self.branch)
            yield record
