"""Blaming a few lines in each of many files, by reading only the steps that hold their text."""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from replay_tui.blame.lines import BlamedLine, Blamer, FileVersion, blamed_line
from replay_tui.blame.tracing.target import keys_of
from replay_tui.core.base.errors import InputError

_NEIGHBOURS = 2
_MOST_GIT_PROCESSES = 4


class LineBlamer:
    """Blames lines of the working tree. It asks git once a file."""

    def __init__(self, blamer: Blamer) -> None:
        self._blamer = blamer
        self._versions: dict[str, Future[FileVersion | None]] = {}

    def lines(self, wanted: Mapping[str, Collection[int]]) -> dict[str, list[BlamedLine]]:
        """Blame the lines with these numbers, by path. A file that has no text is left out."""
        paths = [path for path, numbers in wanted.items() if numbers]
        self.read_ahead(paths)
        versions = (self._versions[path].result() for path in paths)
        return {each.path: self._blame(each, wanted[each.path]) for each in versions if each}

    def read_ahead(self, paths: Iterable[str]) -> None:
        """Start git on these files, so that it works while the caller does."""
        pool = ThreadPoolExecutor(_MOST_GIT_PROCESSES)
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
