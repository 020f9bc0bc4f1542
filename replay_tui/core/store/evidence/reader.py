"""Reading `evidence.db`: bodies, those that may hold a text, and what runs have learned."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from replay_tui.core.store.evidence.bodies import reference_to
from replay_tui.core.store.evidence.connections import ReadConnection, WriteConnection
from replay_tui.core.store.evidence.learned import (
    RunFact,
    StoredResponse,
    facts_of,
    fingerprints,
    fullest_snapshots,
    values_by_run,
)
from replay_tui.core.store.evidence.tables import Tables, ids_matching
from replay_tui.core.store.evidence.words import query_for

T = TypeVar("T")


class Candidates:
    """The bodies that may hold a text. Counting them is fast, but listing many is slow."""

    def __init__(self, connection: ReadConnection | WriteConnection, text: str) -> None:
        self._connection, self._text = connection, text
        self._listed: set[str] | None = None

    def __len__(self) -> int:
        return len(self._ids)

    def include_any(self, *references: str) -> bool:
        if self._listed is not None:
            return not self._listed.isdisjoint(references)
        return not self._ids.isdisjoint(self._connection.read(lambda t: t.ids(references), []))

    def references(self) -> set[str]:
        self._listed = self._connection.read(
            lambda t: t.references_matching(self._text), set[str]()
        )
        return self._listed

    @cached_property
    def _ids(self) -> set[int]:
        return self._connection.read(lambda tables: ids_matching(tables, self._text), set())


class Evidence:
    """Reads `evidence.db`, from one thread. Without the file, every body is simply missing."""

    def __init__(self, path: Path) -> None:
        self._connection: ReadConnection | WriteConnection = ReadConnection(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def __contains__(self, reference: str) -> bool:
        return self._connection.read(lambda tables: bool(tables.ids([reference])), False)

    def get(self, reference: str) -> str | None:
        return self.texts(reference).get(reference)

    def texts(self, *references: str) -> dict[str, str]:
        """Give those of the bodies that are there and are text, in one query."""
        found = {}
        for reference, body in self._bodies(*references).items():
            with suppress(UnicodeDecodeError):
                found[reference] = body.decode("utf-8", "surrogatepass")
        return found

    def get_bytes(self, reference: str) -> bytes | None:
        return self._bodies(reference).get(reference)

    def references(self) -> list[str]:
        """List every body in the order stored, which is the quickest to read them in."""
        return self._connection.read(lambda tables: tables.references(), [])

    def is_intact(self, reference: str) -> bool:
        body = self.get_bytes(reference)
        return body is not None and reference_to(body) == reference

    def candidates_for(self, text: str) -> Candidates | None:
        """Find the bodies that may hold a text, or give None if the index cannot tell."""
        query = self._connection.read(lambda tables: tables.query_for(text), query_for(text))
        return None if query is None else Candidates(self._connection, text)

    def run_facts(self, run: str) -> dict[str, RunFact]:
        """Give the run's newest `title`, `model`, `branch` and `commit`, as far as it has them."""
        return self._read_learned(lambda tables: facts_of(tables, run), {})

    def fact_of_every_run(self, name: str) -> dict[str, str]:
        return self._read_learned(lambda tables: values_by_run(tables, name), {})

    def learned_fingerprints(self) -> dict[str, str]:
        """Give each run a text that changes with its facts and its responses."""
        return self._read_learned(fingerprints, {})

    def learned_by(self, run: str) -> tuple[list[RunFact], list[StoredResponse]]:
        """Give a run's facts and responses, as another store's `learn` takes them."""
        return sorted(self.run_facts(run).values()), self.responses_of(run)

    def responses_of(self, run: str) -> list[StoredResponse]:
        """List one run's responses, with those that repeat another run's."""
        return self._read_learned(lambda tables: fullest_snapshots(tables, run), [])

    def _read_learned(self, query: Callable[[Tables], T], absent: T) -> T:
        """Query the facts or the responses. A file of format 1 has neither."""
        return self._connection.read(
            lambda tables: query(tables) if isinstance(tables, Tables) else absent, absent
        )

    def _bodies(self, *references: str) -> dict[str, bytes]:
        return self._connection.read(lambda tables: tables.bodies(references), {})
