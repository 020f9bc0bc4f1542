"""Changing values in `policy.toml` while its comments and layout stay."""

import json
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from replay_tui.core.base.decoding import read_text
from replay_tui.core.base.files import replace_file
from replay_tui.core.base.jsontext import Json, encode
from replay_tui.core.store.store import Store
from replay_tui.loop.policy.policy import rule_defaults
from replay_tui.loop.rules.rule import is_rule


def policy_text(store: Store) -> str | None:
    """Read the policy file, or give None if there is none."""
    return read_text(store.policy_path) if store.policy_path.exists() else None


def write_policy_text(store: Store, text: str | None) -> None:
    """Write the policy file or, for None, delete it so that the defaults hold. Needs the lock."""
    if text is None:
        store.policy_path.unlink(missing_ok=True)
    else:
        replace_file(store.policy_path, [encode(text)])


def with_changes(text: str | None, before: Json, after: Json) -> str:
    """Edit the file's text so that each value in which `after` differs from `before` is set."""
    text = text or ""
    is_json = text.lstrip().startswith("{")
    wanted: Json = _without_nulls(json.loads(text)) if is_json else tomllib.loads(text)
    document = tomlkit.parse(tomlkit.dumps(wanted) if is_json else text)
    new_rules = {name: rule_defaults() for name, table in after.items() if is_rule(table)}
    for path, value in _differences(("config",), new_rules | before, after):
        _set(wanted, path, value)
        _set(document, path, _as_written(value))
    changed = tomlkit.dumps(document)
    if not _reads_as(changed, wanted):
        # Among dotted keys, a new table can swallow the lines after it. Then only comments stay.
        comments = re.findall(r"(?m)(?:^|\s)(#.*?)\r?$", text)
        changed = "\n".join([*comments, tomlkit.dumps(wanted)])
    return re.sub(r"\r?\n", "\r\n", changed) if "\r\n" in text else changed


def as_toml(config: Json) -> str:
    """Write a `config` table as the text of a candidate's file."""
    return with_changes(None, {}, config)


def _as_written(value: Any) -> Any:
    """Put a pattern between single quotes, in which its backslashes need no doubling."""
    is_literal = isinstance(value, str) and "\\" in value and "'" not in value
    return tomlkit.string(value, literal=True) if is_literal and value.isprintable() else value


def _reads_as(text: str, wanted: Json) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: _without_nulls(item) for name, item in value.items() if item is not None}


def _differences(
    path: tuple[str, ...], before: Any, after: Any
) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(after, dict):
        known = before if isinstance(before, dict) else {}
        for name in {**known, **after}:
            yield from _differences((*path, name), known.get(name), after.get(name))
    elif before != after:
        yield path, after


def _set(table: MutableMapping[str, Any], path: tuple[str, ...], value: Any) -> None:
    name, *rest = path
    if value is None and (not rest or name not in table):
        table.pop(name, None)
    elif not rest:
        table[name] = value
    elif name in table:
        _set(table[name], tuple(rest), value)
    else:
        inner = (
            tomlkit.inline_table()
            if (name in ("params", "match", "unless") and len(rest) == 1)
            or isinstance(table, InlineTable)
            else tomlkit.table(name == "config")
        )
        _set(inner, tuple(rest), value)
        table[name] = inner
