"""Adding to `evidence.db`."""

from collections.abc import Collection, Iterable
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.store.evidence import erasing, learned
from replay_tui.core.store.evidence.bodies import cut, hash_in, reference_to
from replay_tui.core.store.evidence.connections import WriteConnection
from replay_tui.core.store.evidence.reader import Evidence
from replay_tui.core.store.evidence.tables import Tables


class EvidenceWriter(Evidence):
    """Reads and writes `evidence.db`. Needs the store's lock, and drops what is not committed."""

    _connection: WriteConnection

    def __init__(self, path: Path) -> None:
        self._connection = WriteConnection(path)

    def put(self, text: str, words: str | None = None) -> str:
        """Store a text, and give its reference. `words` is the text by which a search finds it."""
        return self.put_bytes(cut(text).encode("utf-8", "surrogatepass"), words)

    def put_attachment(self, body: bytes) -> str:
        """Store a person's file byte for byte, but for its secrets and the size limit."""
        text = Redactor().text(body.decode("utf-8", "surrogateescape"))
        data = text.encode("utf-8", "surrogateescape")
        return self.put_bytes(data) if len(data) <= limits.BODY_BYTES else self.put(text)

    def put_bytes(self, body: bytes, words: str | None = None) -> str:
        reference = reference_to(body)

        def store(tables: Tables) -> None:
            if not tables.ids([reference]):
                tables.insert(hash_in(reference), body, words, None)
            elif words:
                tables.index(hash_in(reference), words)

        self._connection.write(store)
        return reference

    def learn(
        self, facts: Iterable[learned.RunFact], responses: Iterable[learned.StoredResponse]
    ) -> None:
        """Record facts and responses. Those that add nothing to what is known are passed over."""
        self._connection.write(lambda tables: learned.append(tables, facts, responses))

    def commit(self) -> None:
        self._connection.commit()

    def any_has(self, text: str, apart_from: Collection[str]) -> bool:
        """Say whether any body but these holds the text. It may have to read them all."""
        needle = text.encode("utf-8", "surrogatepass")
        return self._connection.read(
            lambda tables: any(ref not in apart_from for ref in erasing.holders_of(tables, needle)),
            False,
        )

    def erase(
        self,
        references: Iterable[str],
        searchable: Iterable[tuple[str, str]],
        kept_runs: Collection[str],
    ) -> None:
        """Commit, and leave no byte of these bodies, nor of what any but the kept runs learned.

        The index is built anew from `searchable`: the bodies that stay, each with its words.
        """

        def erase(tables: Tables) -> None:
            erasing.delete_bodies(tables, references)
            learned.delete_other_runs(tables, kept_runs)
            erasing.rebuild_index(tables, searchable)
            erasing.rewrite_file(tables)

        self._connection.read(erase, None)
