"""The file whose lines are being traced, prepared for matching."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from replay_tui.blame.tracing.keys import KeyedLines, keys_of, size_of
from replay_tui.core.model.facts import has_time
from replay_tui.core.model.nodes import Node

# Git rounds a commit's time down to whole seconds.
CLOCK_SLACK = timedelta(seconds=1)


def ran_before(step: Node, deadline: datetime | None) -> bool:
    """Tell whether a step may have run before a commit's time. If either is unknown, it may."""
    return deadline is None or not has_time(step) or step.created_at < deadline + CLOCK_SLACK


class Target(KeyedLines):
    """A file's lines, each with its *deadline*: the time of its commit, if that is known."""

    def __init__(self, path: str, lines: list[str], deadlines: Sequence[datetime | None]) -> None:
        self.path, self.deadlines = path, deadlines
        self.text = "".join(line + "\n" for line in lines)
        super().__init__(lines, keys_of(self.text)[:-1])
        self.rows_of: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self.row_keys):
            self.rows_of[key].append(row)
        self.weights = [size_of(key) / len(self.rows_of[key]) for key in self.row_keys]
        """For each row: how much a match on it counts. A short or repeated line counts little."""
        self._sums = [0, *accumulate(self.weights)]

    def weight(self, first_row: int, count: int) -> float:
        return round(self._sums[first_row + count] - self._sums[first_row], 6)

    def allows(self, step: Node, line: int) -> bool:
        """Tell whether a step ran early enough to have written the line with this index."""
        return ran_before(step, self.deadlines[line])
