"""A file as the Code screen reads it: its lines, their steps, and what to call each step."""

from dataclasses import dataclass
from typing import NamedTuple

from replay_tui.api.snapshot import Snapshot
from replay_tui.api.source import Source
from replay_tui.api.text import one_line, short_date
from replay_tui.tui.code_listing import ListedFile

_RUN_LETTERS = 4


class StepLabel(NamedTuple):
    name: str
    """For the gutter, where it need only tell the step from the others of its file."""
    title: str
    run_rank: int
    """Where its run stands among the runs of this file, which decides its colour."""


@dataclass(frozen=True)
class OpenFile:
    """A source with the labels of its steps. It is read off the UI thread."""

    source: Source
    labels: dict[str, StepLabel]

    @classmethod
    def read(cls, snapshot: Snapshot, file: ListedFile, commit: str | None) -> "OpenFile":
        removers = [removal.step for removal in file.removed.values() if removal.step]
        source = snapshot.source(file.path, commit, removers, file.is_deleted)
        steps = source.blame.steps
        runs = list(dict.fromkeys(step.run for step in steps.values()))
        titles = {run: one_line(snapshot.summary(run).title, 80) for run in runs if run}
        are_distinct = len({run[:_RUN_LETTERS] for run in runs}) == len(runs)
        labels = {}
        for step_id, step in steps.items():
            name = one_line(snapshot.short_name(step_id), 40)
            title = " · ".join(filter(None, (name, short_date(step.at), titles.get(step.run))))
            if are_distinct and step.run and (number := snapshot.number(step_id)):
                name = f"{one_line(step.run[:_RUN_LETTERS])}:{number}"
            labels[step_id] = StepLabel(name, title, runs.index(step.run))
        return cls(source, labels)
