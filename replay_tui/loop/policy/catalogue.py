"""The analyzers and their settings, described for a list or a form."""

from dataclasses import asdict, dataclass
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.loop.policy.policy import ConfiguredAnalyzer, Policy


@dataclass(frozen=True)
class Parameter:
    """One parameter of an analyzer. `type` is as in JSON Schema, and `value` is the policy's."""

    name: str
    type: str
    default: Any
    value: Any
    description: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class AnalyzerInfo:
    name: str
    about: str
    reads: str
    enabled: bool
    severity_floor: str
    params: tuple[Parameter, ...]
    ignore: tuple[str, ...] = ()
    rule: Json | None = None
    """For a rule of the policy: its `match`, `unless`, `message`, `severity` and `guard`."""

    def to_json(self) -> Json:
        return vars(self) | {
            "params": {p.name: asdict(p) | {"choices": list(p.choices)} for p in self.params},
            "ignore": list(self.ignore),
        }


def catalogue(policy: Policy) -> list[AnalyzerInfo]:
    return list(map(_describe, policy.analyzers.values()))


def _describe(configured: ConfiguredAnalyzer) -> AnalyzerInfo:
    values = configured.params.model_dump(mode="json")
    params = tuple(
        Parameter(
            name,
            schema.get("type", "any"),
            schema.get("default"),
            values[name],
            schema.get("description", ""),
            tuple(schema.get("enum", ())),
        )
        for name, schema in configured.analyzer.params.model_json_schema()["properties"].items()
    )
    analyzer, settings = configured.analyzer, configured.settings
    return AnalyzerInfo(
        configured.name,
        analyzer.about,
        analyzer.reads,
        settings.enabled,
        settings.severity_floor,
        params,
        settings.ignore,
        configured.rule.to_json() if configured.rule else None,
    )
