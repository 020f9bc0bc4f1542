"""Choosing nodes by their fields and words, as a query on the index."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from posixpath import basename

from replay_tui.core.base.times import epoch_us
from replay_tui.core.graph.index import Index
from replay_tui.core.graph.sql import as_list, as_words, having_any, one_of, quoted

_Condition = tuple[str, tuple[object, ...]]
_FIRST_BATCH = 1_000


@dataclass(frozen=True)
class Selection:
    """Selects the nodes that match every field that is given, by any of that field's values."""

    tools: Collection[str] | None = None
    """In lower case, as are the tags."""
    tags: Collection[str] | None = None
    kinds: Collection[str] | None = None
    """A fix is of the kind `fix`."""
    except_kinds: Collection[str] | None = None
    statuses: Collection[str] | None = None
    checks: Collection[str] | None = None
    runs: Collection[str] | None = None
    paths: Collection[str] | None = None
    bodies: Collection[str] | None = None
    """References, of which the node may have one as its input or its output."""
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is left out."""
    words: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Maps each word or phrase to the bodies that may hold it. A node's fields count too."""


def select(index: Index, selection: Selection) -> Iterator[tuple[str, int]]:
    """Give the id and position of each selected step or fix, newest first."""
    conditions = list(_conditions(selection))
    where = "".join(f" AND ({sql})" for sql, _ in conditions)
    sql = f"""SELECT printf('[%s,%d]', id, position) AS item FROM nodes JOIN fields USING (position)
        WHERE role IN ('step', 'fix') {where} ORDER BY time DESC, position DESC LIMIT ? OFFSET ?"""
    parameters = [value for _, values in conditions for value in values]
    # Most searches stop within the first batch.
    first = index.column(sql, *parameters, _FIRST_BATCH, 0)
    yield from first
    if len(first) == _FIRST_BATCH:
        yield from index.column(sql, *parameters, -1, _FIRST_BATCH)


def _conditions(selection: Selection) -> Iterator[_Condition]:
    for condition, values in (
        (one_of("kind"), selection.kinds),
        (f"NOT {one_of('kind')}", selection.except_kinds),
        (one_of("tool"), selection.tools),
        (one_of("status"), selection.statuses),
        (one_of("check_outcome"), selection.checks),
        (f"+run IN (SELECT key FROM runs WHERE {one_of('name')})", selection.runs),
    ):
        if values is not None:
            yield condition, (as_list(values),)
    if selection.paths is not None:
        # The index is on the names.
        naming = f"SELECT position FROM files WHERE {one_of('name')} AND {one_of('path')}"
        names = [basename(path) for path in selection.paths]
        yield f"position IN ({naming})", (as_list(names), as_list(selection.paths))
    if selection.bodies is not None:
        in_bodies, hashes = having_any(selection.bodies)
        yield in_bodies, (hashes,)
    if selection.tags is not None:
        tags = tuple(map(quoted, selection.tags))
        yield " OR ".join(["instr(tags, ?)"] * len(tags)), tags
    if selection.since is not None:
        yield "time >= ?", (epoch_us(selection.since),)
    if selection.until is not None:
        yield "time < ?", (epoch_us(selection.until),)
    for word, references in selection.words.items():
        in_bodies, hashes = having_any(references)
        # A phrase may be spread over lines, so its words are looked for one by one.
        parts = [as_words(part) for part in word.split()]
        in_fields = " AND ".join(["instr(words, ?)"] * len(parts))
        yield f"{in_fields} OR +{in_bodies}", (*parts, hashes)
