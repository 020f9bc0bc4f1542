"""Adding to `evidence.db`."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import compact
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.store.evidence import erasing, learned
from replay_tui.core.store.evidence.bodies import cut, reference_from
from replay_tui.core.store.evidence.connections import WriteConnection
from replay_tui.core.store.evidence.reader import Evidence
from replay_tui.core.store.evidence.tables import Tables
from replay_tui.core.store.evidence.words import tokens_of


class Body(NamedTuple):
    """A body that is ready to be stored. Preparing it is the slow part, and needs no store."""

    sha256: bytes
    data: bytes
    tokens: str | None
    """Those under which a search finds it, or None if it is not searched."""

    @classmethod
    def of(cls, text: str, words: str | None = None) -> "Body":
        """Prepare a text. `words` is the text by which a search finds it."""
        return cls.of_bytes(cut(text).encode("utf-8", "surrogatepass"), words)

    @classmethod
    def of_record(cls, record: object) -> "Body":
        """Prepare a transcript's record, as compact JSON."""
        import msgspec

        # It is five times as quick as `json`, which is left with what has half a surrogate pair.
        with suppress(UnicodeError):
            if len(data := msgspec.json.encode(record)) <= limits.BODY_BYTES:
                return cls.of_bytes(data)
        return cls.of(compact(record))

    @classmethod
    def of_bytes(cls, data: bytes, words: str | None = None) -> "Body":
        return cls(sha256(data).digest(), data, words and tokens_of(words))

    @property
    def reference(self) -> str:
        return reference_from(self.sha256)


class EvidenceWriter(Evidence):
    """Reads and writes `evidence.db`. Needs the store's lock, and drops what is not committed."""

    _connection: WriteConnection

    def __init__(self, path: Path) -> None:
        self._connection = WriteConnection(path)

    def put_attachment(self, body: bytes) -> str:
        """Store a person's file byte for byte, but for its secrets and the size limit."""
        text = Redactor().text(body.decode("utf-8", "surrogateescape"))
        data = text.encode("utf-8", "surrogateescape")
        return self.put_bytes(data) if len(data) <= limits.BODY_BYTES else self._put(Body.of(text))

    def put_bytes(self, body: bytes, words: str | None = None) -> str:
        """Store a body, and give its reference. `words` is the text by which a search finds it."""
        return self._put(Body.of_bytes(body, words))

    def _put(self, body: Body) -> str:
        self.add([body])
        return body.reference

    def add(self, bodies: Sequence[Body]) -> None:
        """Store those of the bodies that are not there yet."""

        def store(tables: Tables) -> None:
            is_indexed = tables.known([body.sha256 for body in bodies])
            for body in bodies:
                if body.sha256 not in is_indexed:
                    tables.insert(*body, None)
                elif body.tokens and not is_indexed[body.sha256]:
                    tables.index(body.sha256, body.tokens)
                is_indexed[body.sha256] = bool(body.tokens)

        self._connection.write(store)

    def learn(
        self, facts: Iterable[learned.RunFact], responses: Iterable[learned.StoredResponse]
    ) -> None:
        """Record facts and responses. Those that add nothing to what is known are skipped."""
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
