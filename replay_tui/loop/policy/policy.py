"""A policy says which analyzers run, and how. A candidate overrides it value by value."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, StrictBool, ValidationError

from replay_tui.core.base.errors import InputError, cannot_read, did_you_mean
from replay_tui.core.base.files import UnreadableText, read_text
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.validation import Model, describe_invalid
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer, Params
from replay_tui.loop.analyzers import BUILT_IN
from replay_tui.loop.external import command_analyzer
from replay_tui.loop.findings import Severity


class Settings(Model):
    enabled: StrictBool = True
    severity_floor: Severity = "low"
    params: Json = Field(default_factory=dict)
    command: tuple[str, ...] | None = Field(None, min_length=1)


@dataclass(frozen=True)
class Configured:
    """An analyzer, and how the policy sets it."""

    analyzer: Analyzer
    settings: Settings
    params: Params

    @property
    def name(self) -> str:
        return self.analyzer.name

    def to_json(self) -> Json:
        settings = self.settings.to_json() | {"params": self.params.model_dump(mode="json")}
        return {name: value for name, value in settings.items() if value is not None}


@dataclass(frozen=True)
class Policy:
    analyzers: Mapping[str, Configured]
    root: Path
    own_analyzers: tuple[Analyzer, ...] = ()

    def to_json(self) -> Json:
        """Give every setting of every analyzer, the defaults included."""
        return {name: configured.to_json() for name, configured in self.analyzers.items()}

    def defaults(self) -> Json:
        return resolve({}, self.root, self.own_analyzers).to_json()

    def overridden_by(self, config: Json) -> "Policy":
        return resolve(merged(self.to_json(), config), self.root, self.own_analyzers)


def invalid_config(message: str) -> InputError:
    return InputError(message, "loop.invalid_config")


def load_policy(store: Store, own_analyzers: Iterable[Analyzer] = ()) -> Policy:
    text = _read(store.policy_path) if store.policy_path.exists() else ""
    return policy_from_text(text, store, own_analyzers)


def policy_from_text(text: str, store: Store, own_analyzers: Iterable[Analyzer]) -> Policy:
    content = _parse(text, store.policy_path)
    try:
        reject_unknown(content, ["config"], "key")
        return resolve(content.get("config", {}), store.root, tuple(own_analyzers))
    except InputError as error:
        raise invalid_config(f"{store.policy_path}: {error.message}") from None


def read_settings_file(path: Path) -> Json:
    return _parse(_read(path), path)


def _read(path: Path) -> str:
    try:
        return read_text(path)
    except OSError as error:
        raise cannot_read(error, "loop.invalid_config") from error
    except UnreadableText as error:
        raise invalid_config(f"Cannot read {path}: {error}.") from error


def _parse(text: str, path: Path) -> Json:
    """Parse TOML or JSON, which are told apart by their content."""
    try:
        content: Json = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise invalid_config(f"{path} is not valid TOML or JSON: {error}.") from error
    return content


def resolve(config: Any, root: Path, own_analyzers: tuple[Analyzer, ...] = ()) -> Policy:
    """Validate a `config` table, and make a policy of it with the defaults filled in."""
    known = {analyzer.name: analyzer for analyzer in (*BUILT_IN, *own_analyzers)}
    if len(known) < len(BUILT_IN) + len(own_analyzers):
        raise invalid_config("Two analyzers have the same name. Give your own another.")
    _require_table(config, "config")
    commands = [n for n, table in config.items() if isinstance(table, dict) and "command" in table]
    reject_unknown(config, [*known, *commands], "analyzer")
    names = [*known, *sorted(set(commands) - set(known))]
    analyzers = {
        name: _configure(name, known.get(name), config.get(name, {}), root) for name in names
    }
    return Policy(analyzers, root, own_analyzers)


def reject_unknown(given: Iterable[str], valid: Iterable[str], what: str) -> None:
    valid = list(valid)
    for name in given:
        if name not in valid:
            raise invalid_config(f"Unknown {what} {name!r}. {did_you_mean(name, valid)}".strip())


def _configure(name: str, analyzer: Analyzer | None, table: Any, root: Path) -> Configured:
    _require_table(table, f"config.{name}")
    if analyzer and (misplaced := sorted(set(table) & set(analyzer.params.model_fields))):
        raise invalid_config(f"{misplaced[0]!r} belongs under config.{name}.params.")
    reject_unknown(table, Settings.model_fields, f"{name} key")
    try:
        settings = Settings.model_validate(table)
        if analyzer is None:
            analyzer = command_analyzer(name, settings.command or (), root)
        elif settings.command:
            raise invalid_config(f"{name} is taken. Give the analyzer with a command another name.")
        else:
            reject_unknown(settings.params, analyzer.params.model_fields, f"{name} parameter")
        return Configured(analyzer, settings, analyzer.params.model_validate(settings.params))
    except ValidationError as error:
        raise invalid_config(f"In config.{name}, {describe_invalid(error)}.") from None


def _require_table(value: Any, place: str) -> None:
    if not isinstance(value, dict):
        raise invalid_config(f"{place} must be a table.")


def merged(base: Any, override: Any) -> Any:
    """Merge nested tables. Where both have a value, that of `override` wins."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: merged(base.get(key), value) for key, value in override.items()}
