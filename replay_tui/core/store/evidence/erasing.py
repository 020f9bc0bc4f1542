"""Taking bodies out of `evidence.db` so that nothing of them can be recovered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.store.evidence.bodies import hash_in, reference_from
from replay_tui.core.store.evidence.connections import commit
from replay_tui.core.store.evidence.packs import PackKind
from replay_tui.core.store.evidence.tables import Tables
from replay_tui.core.store.evidence.words import tokens_of


def holders_of(tables: Tables, needle: bytes) -> Iterator[str]:
    """Yield the reference of each body that holds these bytes."""
    for (pack,) in tables.query("SELECT id FROM packs"):
        if needle in (data := tables.packs.read(pack) or b""):
            sql = "SELECT hash, start, size FROM bodies WHERE pack = ?"
            for sha256, start, size in tables.query(sql, pack):
                if needle in data[start : start + size]:
                    yield reference_from(sha256)


def delete_bodies(tables: Tables, references: Iterable[str]) -> None:
    """Delete the packs that hold these bodies, and move the others in them to new packs."""
    tables.packs.flush()
    doomed = set(map(hash_in, references))
    members = defaultdict(list)
    for pack, *row in tables.query("SELECT pack, hash, start, size, is_indexed FROM bodies"):
        members[pack].append(row)
    for pack, rows in members.items():
        if doomed.isdisjoint(row[0] for row in rows):
            continue
        data = tables.packs.read(pack)
        for sha256, start, size, is_indexed in rows:
            if sha256 in doomed or data is None:
                tables.query("DELETE FROM bodies WHERE hash = ?", sha256)
            else:
                body = bytes(data[start : start + size])
                place = tables.packs.append(body, PackKind.of(body, is_searched=is_indexed))
                tables.query("UPDATE bodies SET pack = ?, start = ? WHERE hash = ?", *place, sha256)
        tables.query("DELETE FROM packs WHERE id = ?", pack)


def rebuild_index(tables: Tables, searchable: Iterable[tuple[str, str]]) -> None:
    tables.query("INSERT INTO words (words) VALUES ('delete-all')")
    tables.query("UPDATE bodies SET is_indexed = 0 WHERE is_indexed")
    for reference, words in searchable:
        if words:
            tables.index(hash_in(reference), tokens_of(words))


def rewrite_file(tables: Tables) -> None:
    """Commit, write the file anew without its free pages, and empty the log.

    It is done in place, so that a process which has the file open keeps no old copy alive.
    """
    commit(tables)
    tables.query("VACUUM")
    ((is_blocked, _, _),) = tables.query("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_blocked:
        raise ReplayError(
            "Another program is in the middle of reading evidence.db. Close that program."
        )
