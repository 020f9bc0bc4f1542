"""Blaming a few lines in each of many files, by reading only the steps that hold their text."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from replay_tui.blame.lines import BlamedLine, Blamer, blamed_line
from replay_tui.blame.tracing.keys import keys_of
from replay_tui.blame.versions import FileVersion
from replay_tui.core.base.errors import InputError
from replay_tui.core.repository.git import MOST_GIT_PROCESSES

_NEIGHBOURS = 2


class SparseBlamer:
    """Blames chosen lines of the working tree. It runs `git blame` once for each file."""

    def __init__(self, blamer: Blamer) -> None:
        self._blamer = blamer
        self._versions: dict[str, Future[FileVersion | None]] = {}

    def blame(self, places: Iterable[tuple[str, int]]) -> dict[tuple[str, int], BlamedLine]:
        """Blame each pair of a path and a line number. Those that cannot be read are left out."""
        numbers: dict[str, set[int]] = defaultdict(set)
        for path, number in places:
            numbers[path].add(number)
        self.read_ahead(numbers)
        return {
            (path, line.line): line
            for path in numbers
            if (version := self._versions[path].result())
            for line in self._blame(version, numbers[path])
        }

    def read_ahead(self, paths: Iterable[str]) -> None:
        """Start `git blame` on these files in the background."""
        pool = ThreadPoolExecutor(MOST_GIT_PROCESSES)
        for path in paths:
            if path not in self._versions:
                self._versions[path] = pool.submit(self._read, path)
        pool.shutdown(wait=False)

    def _read(self, path: str) -> FileVersion | None:
        try:
            return self._blamer.read(path)
        except InputError:
            return None

    def _blame(self, version: FileVersion, numbers: Collection[int]) -> list[BlamedLine]:
        indexes = sorted(n - 1 for n in numbers if n <= len(version.lines))
        nearby = {i + offset for i in indexes for offset in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
        text = "\n".join(line for index, line in enumerate(version.lines) if index in nearby)
        may_be_writer = self._blamer.changes.written.may_have_written(keys_of(text))
        attribution = self._blamer.attribute(
            version._replace(wanted=set(indexes)),
            lambda step: step.kind != "edit" or may_be_writer(step.id),
        )
        return [blamed_line(version, attribution, index) for index in indexes]
