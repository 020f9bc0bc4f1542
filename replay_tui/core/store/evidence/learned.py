"""What is learned about a run after its steps are written: newer facts, and each response's usage.

Rows are only appended, and which of them counts does not depend on the order in which they came.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from replay_tui.core.base.times import epoch_ms
from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence.tables import AnyTables, Tables, placeholders


class RunFact(NamedTuple):
    """A run's `title`, `model`, `branch` or `commit`. The value of highest precedence counts."""

    run: str
    name: str
    value: str
    precedence: tuple[int, ...]


class StoredResponse(NamedTuple):
    """A snapshot of a model's response. `prompt` is the id of the prompt that it answers."""

    id: str
    run: str
    prompt: str
    at_ms: int | None
    model: str
    branch: str
    is_repeat: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int

    @property
    def usage(self) -> Usage:
        return Usage(*self[-5:])


def _completeness(row: str) -> str:
    """Give the SQL values by which the snapshots of one response are ranked."""
    counts = " + ".join(f"{row}.{n}" for n in ("input", "output", "cache_read", "cache_write"))
    known = f"{row}.at_ms IS NOT NULL, {row}.prompt != '', {row}.model != ''"
    return f"{row}.is_repeat, {counts}, {known}"


_NEW_SNAPSHOT = f"""
INSERT OR IGNORE INTO responses
SELECT * FROM (SELECT {", ".join(f"? AS {name}" for name in StoredResponse._fields)}) AS new
WHERE NOT EXISTS (
    SELECT 1 FROM responses AS old INDEXED BY responses_by_id
    WHERE old.id = new.id AND old.run = new.run
    AND ({_completeness("old")}) >= ({_completeness("new")}))
"""


def facts_of(tables: AnyTables, run: str) -> dict[str, RunFact]:
    """Give the facts that count, by name. Of two with the same precedence, the later does."""
    if not isinstance(tables, Tables):
        return {}
    sql = "SELECT name, value, precedence FROM run_facts WHERE run = ? ORDER BY rowid"
    facts = [
        RunFact(run, name, _loaded(value), tuple(json.loads(precedence)))
        for name, value, precedence in tables.query(sql, _storable(run))
    ]
    return {fact.name: fact for fact in sorted(facts, key=lambda fact: fact.precedence)}


def values_by_run(tables: AnyTables, name: str) -> dict[str, str]:
    """Give the value that counts of one fact, for every run that has learned it."""
    if not isinstance(tables, Tables):
        return {}
    sql = "SELECT run, value, precedence FROM run_facts WHERE name = ? ORDER BY rowid"
    rows = sorted(tables.query(sql, name), key=lambda row: json.loads(row[2]))
    return {_loaded(run): _loaded(value) for run, value, _ in rows}


def fullest_snapshots(
    tables: AnyTables,
    runs: Collection[str] | None,
    since: datetime | None,
    until: datetime | None,
) -> list[StoredResponse]:
    """Give the fullest snapshot of each response among these runs, or among all."""
    if not isinstance(tables, Tables):
        return []
    names = [_storable(run) for run in runs or ()]
    in_runs = "IS NOT NULL" if runs is None else f"IN {placeholders(names)}"
    bounds = {sign: epoch_ms(time) for sign, time in ((">=", since), ("<", until)) if time}
    # Between equal copies the runs' ids decide, since the order of their imports must not.
    sql = f"""
        SELECT * FROM responses AS this
        WHERE run {in_runs} {" ".join(f"AND at_ms {sign} ?" for sign in bounds)} AND NOT EXISTS (
            SELECT 1 FROM responses AS other INDEXED BY responses_by_id
            WHERE other.id = this.id AND other.rowid != this.rowid AND other.run {in_runs}
            AND ({_completeness("other")}, this.run) > ({_completeness("this")}, other.run))
        ORDER BY at_ms, id
    """
    rows = tables.query(sql, *names, *bounds.values(), *names)
    return [StoredResponse._make(map(_loaded, row)) for row in rows]


def fingerprints(tables: AnyTables) -> dict[str, str]:
    """Give each run a text that changes whenever it learns something."""
    if not isinstance(tables, Tables):
        return {}
    sql = """
        SELECT run, count(*), total(length(value) + length(precedence)) FROM run_facts GROUP BY run
        UNION ALL SELECT run, count(*), total(input + output + cache_read + cache_write)
        FROM responses GROUP BY run
    """
    found: dict[str, str] = defaultdict(str)
    for run, count, size in tables.query(sql):
        found[_loaded(run)] += f"{count} {size};"
    return dict(found)


def append(tables: Tables, facts: Iterable[RunFact], responses: Iterable[StoredResponse]) -> None:
    """Append those that say more than what is there."""
    for fact in facts:
        known = facts_of(tables, fact.run).get(fact.name)
        if known is None or (fact != known and fact.precedence >= known.precedence):
            row = (*map(_storable, fact[:-1]), json.dumps(fact.precedence))
            tables.query("INSERT INTO run_facts VALUES (?, ?, ?, ?)", *row)
    rows = (tuple(map(_storable, response)) for response in responses)
    tables.connection.executemany(_NEW_SNAPSHOT, rows)


def delete_other_runs(tables: Tables, kept: Collection[str]) -> None:
    for table in ("run_facts", "responses"):
        for (run,) in tables.query(f"SELECT DISTINCT run FROM {table}"):
            if _loaded(run) not in kept:
                tables.query(f"DELETE FROM {table} WHERE run = ?", run)


def _storable(value: object) -> object:
    """Give text as bytes if it has half a surrogate pair, which SQLite's text cannot hold."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "surrogatepass")
    return value


def _loaded(value: object) -> Any:
    return value.decode("utf-8", "surrogatepass") if isinstance(value, bytes) else value
