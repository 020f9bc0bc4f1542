"""What is learned about a run after its steps are written: newer facts, and usage by response.

Rows are only appended. Which of them counts does not depend on the order in which they came.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence.tables import Tables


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
        return Usage(*self.counts)

    @property
    def counts(self) -> tuple[int, ...]:
        """Give the token counts in the order of `Usage`'s fields."""
        return self.input, self.output, self.cache_read, self.cache_write, self.cache_write_1h

    @property
    def all_tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def completeness(self) -> tuple[int, ...]:
        """Give the key by which copies of one response are ranked, as `_completeness` does."""
        known = self.at_ms is not None, bool(self.prompt), bool(self.model)
        return self.is_repeat, self.all_tokens, *known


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


def facts_of(tables: Tables, run: str) -> dict[str, RunFact]:
    """Give the facts that count, by name. Of two with the same precedence, the later does."""
    sql = "SELECT name, value, precedence FROM run_facts WHERE run = ? ORDER BY rowid"
    facts = [
        RunFact(run, name, _loaded(value), tuple(json.loads(precedence)))
        for name, value, precedence in tables.query(sql, _storable(run))
    ]
    return {fact.name: fact for fact in sorted(facts, key=lambda fact: fact.precedence)}


def values_by_run(tables: Tables, name: str) -> dict[str, str]:
    """Give the value that counts of one fact, for every run that has learned it."""
    sql = "SELECT run, value, precedence FROM run_facts WHERE name = ? ORDER BY rowid"
    rows = sorted(tables.query(sql, name), key=lambda row: json.loads(row[2]))
    return {_loaded(run): _loaded(value) for run, value, _ in rows}


def fullest_snapshots(tables: Tables, run: str) -> list[StoredResponse]:
    """Give the fullest snapshot of each of a run's responses, oldest first."""
    sql = f"""
        SELECT * FROM responses AS this WHERE run = ? AND NOT EXISTS (
            SELECT 1 FROM responses AS other INDEXED BY responses_by_id
            WHERE other.id = this.id AND other.run = this.run
            AND ({_completeness("other")}) > ({_completeness("this")}))
        ORDER BY at_ms, id
    """
    return [StoredResponse._make(map(_loaded, row)) for row in tables.query(sql, _storable(run))]


def fingerprints(tables: Tables) -> dict[str, str]:
    """Give each run a text that changes whenever it learns something."""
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
    """Append the facts and responses that add something to what is stored."""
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
