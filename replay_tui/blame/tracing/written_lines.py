"""An index from the text of a line to the steps that wrote it, in whatever file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from zlib import crc32

from replay_tui.blame.tracing.keys import DISTINCTIVE_SIZE, keys_of
from replay_tui.blame.tracing.passages import script_lines
from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.version import __version__
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.model.edits import Edit
from replay_tui.core.store.detail import load_detail, load_details
from replay_tui.core.store.store import Store
from replay_tui.history.runs.cache import RunCache

# Raise it when a rule changes which lines a step has here.
_RULES_VERSION = 2
# Stands among a step's hashes if the whole lines that it wrote are not known.
_PART_OF_A_LINE = -1
# A command with a here-document, an inline script, or an `echo` into a file.
_HOLDS_TEXT = re.compile(r"<<|\s-[ce]\s|\b(?:echo|printf)\b.*>")


class WrittenLines:
    """Indexes the hashes of each step's distinctive lines, and caches them by run.

    It only narrows a search: two lines may share a hash, and an edit's kept lines are here too.
    """

    def __init__(self, store: Store, actions: ActionReader) -> None:
        self._store, self._graph, self._evidence = store, actions.graph, actions.evidence

    def steps_with(self, keys: Iterable[str]) -> dict[str, list[str]]:
        """Give the ids of the steps that hold each key, for the keys that any step holds."""
        wanted = {_hash(key): key for key in keys}
        hashes, found = set(wanted), defaultdict(list)
        for step_id, own in self._by_step.items():
            for each in hashes.intersection(own):
                found[wanted[each]].append(step_id)
        return found

    def may_have_written(self, keys: Iterable[str]) -> Callable[[str], bool]:
        """Give a test of whether a step holds one of the keys, or wrote parts of unknown lines."""
        hashes = {_PART_OF_A_LINE, *map(_hash, keys)}
        return lambda step_id: not hashes.isdisjoint(self._by_step.get(step_id, ()))

    @cached_property
    def _by_step(self) -> dict[str, list[int]]:
        cache = RunCache(self._store, "lines")
        common = __version__, _RULES_VERSION, self._store.evidence_path.exists()
        checksums = self._graph.run_checksums()
        keys = {run: content_hash(common, run, checksum) for run, checksum in checksums.items()}
        rows = [
            row
            for run, key in keys.items()
            for row in cache.get(key, partial(self._hashes_in_run, run))
        ]
        cache.save(keys.values(), self._graph)
        return dict(rows)

    def _hashes_in_run(self, run: str) -> list[tuple[str, list[int]]]:
        steps = self._graph.run_steps(run)
        edits = [step for step in steps if step.kind == "edit" and not step.failed]
        hashes = {
            step.id: set[int]().union(*map(_hashes_of_edit, own.edits))
            for step, own in zip(edits, load_details(self._evidence, edits), strict=True)
        }
        for step in steps:
            if step.kind == "command" and _HOLDS_TEXT.search(step.command):
                command = load_detail(self._evidence, step, with_files=False).command
                hashes[step.id] = _hashes_of("\n".join(script_lines(command)))
        return [(step_id, sorted(own)) for step_id, own in hashes.items()]


def _hashes_of_edit(edit: Edit) -> set[int]:
    hashes = _hashes_of(edit.new)
    may_be_a_part = "\n" not in edit.new.strip() and not edit.new[:1].isspace()
    return hashes | {_PART_OF_A_LINE} if edit.everywhere or may_be_a_part or not hashes else hashes


def _hashes_of(text: str) -> set[int]:
    return {_hash(key) for key in keys_of(text) if len(key) >= DISTINCTIVE_SIZE}


def _hash(key: str) -> int:
    return crc32(key.encode("utf-8", "surrogatepass"))
