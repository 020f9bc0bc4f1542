"""A policy says which analyzers run, and how. A candidate overrides it value by value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field, StrictBool, ValidationError

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.pattern import Pattern
from replay_tui.core.base.validation import Model, describe_invalid
from replay_tui.core.store.store import Store
from replay_tui.loop.analyzer import Analyzer, Params
from replay_tui.loop.analyzers import BUILT_IN
from replay_tui.loop.analyzers.external import command_analyzer
from replay_tui.loop.findings import Severity
from replay_tui.loop.policy.parsing import (
    invalid_config,
    parse_pattern,
    parse_settings,
    read_settings_file,
    reject_unknown,
    require_table,
)
from replay_tui.loop.rules.analyzer import rule_analyzer
from replay_tui.loop.rules.rule import KEYS, Rule, is_rule


class AnalyzerSettings(Model):
    enabled: StrictBool = True
    severity_floor: Severity = "low"
    params: Json = Field(default_factory=dict)
    command: tuple[str, ...] | None = Field(None, min_length=1)
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConfiguredAnalyzer:
    """An analyzer, and how the policy sets it."""

    analyzer: Analyzer
    settings: AnalyzerSettings
    params: Params
    ignored: tuple[Pattern, ...] = ()
    rule: Rule | None = None
    """The rule that the analyzer stands for, if it is written in the policy."""

    @property
    def name(self) -> str:
        return self.analyzer.name

    def to_json(self) -> Json:
        """Give its table of the policy.

        An empty `ignore` is left out, so that the tables in release 0.1.0's ledgers and reports
        still compare equal. `as_override` puts it back.
        """
        settings = self.settings.to_json() | {"params": self.params.model_dump(mode="json")}
        given = {name: value for name, value in settings.items() if value not in (None, [])}
        return (self.rule.to_json() if self.rule else {}) | given

    def switched_off(self) -> "ConfiguredAnalyzer":
        return replace(self, settings=self.settings.model_copy(update={"enabled": False}))


@dataclass(frozen=True)
class Policy:
    analyzers: Mapping[str, ConfiguredAnalyzer]
    root: Path
    own_analyzers: tuple[Analyzer, ...] = ()

    def to_json(self) -> Json:
        """Give every setting of every analyzer, the defaults included."""
        return {name: configured.to_json() for name, configured in self.analyzers.items()}

    @property
    def guards(self) -> list[Rule]:
        rules = (each.rule for each in self.analyzers.values() if each.settings.enabled)
        return [rule for rule in rules if rule and rule.guard != "off"]

    def defaults(self) -> Json:
        return policy_from_config({}, self.root, self.own_analyzers).to_json()

    def overridden_by(self, config: Json) -> "Policy":
        return policy_from_config(merged(self.to_json(), config), self.root, self.own_analyzers)


def as_override(config: Json) -> Json:
    """Turn what `Policy.to_json` gave into a candidate that overrides every setting."""
    return {
        name: {"ignore": []} | table if isinstance(table, dict) else table
        for name, table in config.items()
    }


def load_policy(store: Store, own_analyzers: Iterable[Analyzer] = ()) -> Policy:
    content = read_settings_file(store.policy_path) if store.policy_path.exists() else {}
    return _policy_from(content, store, own_analyzers)


def policy_from_text(text: str, store: Store, own_analyzers: Iterable[Analyzer]) -> Policy:
    return _policy_from(parse_settings(text, store.policy_path), store, own_analyzers)


def _policy_from(content: Json, store: Store, own_analyzers: Iterable[Analyzer]) -> Policy:
    try:
        reject_unknown(content, ["config"], "key")
        return policy_from_config(content.get("config", {}), store.root, tuple(own_analyzers))
    except InputError as error:
        raise invalid_config(f"{store.policy_path}: {error.message}") from None


def policy_from_config(config: Any, root: Path, own_analyzers: tuple[Analyzer, ...] = ()) -> Policy:
    """Validate a `config` table, and make a policy of it with the defaults filled in."""
    known = {analyzer.name: analyzer for analyzer in (*BUILT_IN, *own_analyzers)}
    if len(known) < len(BUILT_IN) + len(own_analyzers):
        raise invalid_config("Two analyzers have the same name. Give your own another.")
    written = [
        name for name, table in require_table(config, "config").items() if defines_analyzer(table)
    ]
    reject_unknown(config, [*known, *written], "analyzer")
    names = [*known, *sorted(set(written) - set(known))]
    analyzers = {
        name: _configure(name, known.get(name), config.get(name, {}), root) for name in names
    }
    return Policy(analyzers, root, own_analyzers)


def defines_analyzer(table: Any) -> bool:
    """Tell whether a table of the policy makes an analyzer of its own: a rule, or a command."""
    return isinstance(table, dict) and ("command" in table or is_rule(table))


def _configure(name: str, analyzer: Analyzer | None, table: Any, root: Path) -> ConfiguredAnalyzer:
    require_table(table, f"config.{name}")
    if analyzer and (misplaced := sorted(set(table) & set(analyzer.params.model_fields))):
        raise invalid_config(f"{misplaced[0]!r} belongs under config.{name}.params.")
    if analyzer and (table.get("command") or is_rule(table)):
        what = "rule" if is_rule(table) else "analyzer with a command"
        raise invalid_config(f"{name} is taken. Give the {what} another name.")
    rule = _rule(name, table) if is_rule(table) else None
    common = {key: value for key, value in table.items() if not (rule and key in KEYS)}
    reject_unknown(common, [*AnalyzerSettings.model_fields, *(KEYS if rule else ())], f"{name} key")
    try:
        settings = AnalyzerSettings.model_validate(common)
        if analyzer := rule_analyzer(rule) if rule else analyzer:
            reject_unknown(settings.params, analyzer.params.model_fields, f"{name} parameter")
        else:
            analyzer = command_analyzer(name, settings.command or (), root)
        params = analyzer.params.model_validate(settings.params)
    except ValidationError as error:
        raise invalid_config(f"In config.{name}, {describe_invalid(error)}.") from None
    ignored = tuple(parse_pattern(source, f"config.{name}.ignore") for source in settings.ignore)
    return ConfiguredAnalyzer(analyzer, settings, params, ignored, rule)


@cache
def rule_defaults() -> Json:
    """Give the settings that a rule has when it names only its `match`."""
    table = _configure("rule", None, {"match": {"kind": "edit"}}, Path()).to_json()
    return {key: value for key, value in table.items() if key != "match"}


def _rule(name: str, table: Json) -> Rule:
    if "command" in table:
        raise invalid_config(f"In a rule, 'command' belongs under config.{name}.match.")
    rule = Rule.from_table(name, table)
    rule.match.validate_path()
    rule.unless.validate_path()
    return rule


def merged(base: Any, override: Any) -> Any:
    """Merge nested tables. Where both have a value, that of `override` wins.

    A rule's `match` and `unless` are replaced whole, so that a candidate can remove their keys.
    """
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    whole = ("match", "unless") if is_rule(base) else ()
    return base | {
        key: value if key in whole else merged(base.get(key), value)
        for key, value in override.items()
    }
