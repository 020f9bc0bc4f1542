"""Holding records back, since Codex records a step's tokens and effects only after the step."""

from dataclasses import replace

from replay_tui.core.model.records import Record, Step


class Backlog:
    """Records in their order, whose steps can be changed until they are released."""

    def __init__(self) -> None:
        self._records: list[Record] = []
        self._places: dict[str, int] = {}

    def add(self, *records: Record) -> None:
        for record in records:
            if isinstance(record, Step):
                self._places.setdefault(record.key, len(self._records))
            self._records.append(record)

    def step(self, key: str) -> Step:
        step = self._records[self._places[key]]
        assert isinstance(step, Step)
        return step

    def revise(self, step: Step) -> None:
        """Put a step in the place of the one with its key."""
        self._records[self._places[step.key]] = step

    def charge(self, key: str, tokens: int) -> None:
        self.revise(replace(self.step(key), tokens=tokens))

    def release(self) -> list[Record]:
        records, self._records, self._places = self._records, [], {}
        return records
