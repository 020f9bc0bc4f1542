"""A rule: which calls it matches, and what is said and done then. A hook and a replay share it."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from replay_tui.core.base.jsontext import Json
from replay_tui.loop.policy.parsing import invalid_config
from replay_tui.loop.rules.call import Call, Part
from replay_tui.loop.rules.condition import Condition

GuardAction = Literal["off", "warn", "ask", "deny"]
GUARD_ACTIONS: tuple[GuardAction, ...] = get_args(GuardAction)
"""From the mildest to the strictest."""
DEFAULTS: Json = {"unless": {}, "message": "", "severity": "medium", "guard": "off"}
KEYS = ("match", *DEFAULTS)


@dataclass(frozen=True)
class Rule:
    name: str
    match: Condition
    unless: Condition
    message: str
    severity: Literal["low", "medium", "high"]
    guard: GuardAction

    @classmethod
    def from_table(cls, name: str, table: Json) -> Self:
        """Validate the keys of a policy's table that make it a rule. It may have others."""
        place, table = f"config.{name}", DEFAULTS | table
        if not isinstance(table["message"], str):
            raise invalid_config(f"{place}.message must be text.")
        rule = cls(
            name,
            Condition(table["match"], f"{place}.match"),
            Condition(table["unless"], f"{place}.unless"),
            table["message"],
            _one_of(("low", "medium", "high"), table["severity"], f"{place}.severity"),
            _one_of(GUARD_ACTIONS, table["guard"], f"{place}.guard"),
        )
        if not rule.match.table:
            raise invalid_config(f"{place}.match is empty. Give a path, added or command, say.")
        if rule.guard != "off" and rule.reads_errors:
            raise invalid_config(
                f"{place} looks at an error, which is not known before a call, "
                "so it cannot be a guard."
            )
        return rule

    @property
    def reads_errors(self) -> bool:
        return bool(self.match.error or self.unless.error)

    def matches(self, call: Call) -> bool:
        return bool(self.matching_parts(call))

    def matching_parts(self, call: Call) -> list[Part]:
        """List the parts of a call for which `match` holds, and `unless` does not."""
        reads = self.match.kind in ("read", "search")
        return [
            part
            for part in self.match.parts_of(call, reads=reads)
            if not (self.unless.table and self.unless.holds(call, part, reads=reads))
        ]

    def to_json(self) -> Json:
        conditions = {"match": dict(self.match.table), "unless": dict(self.unless.table)}
        return {key: getattr(self, key) for key in KEYS} | conditions


def is_rule(table: Any) -> bool:
    return isinstance(table, dict) and "match" in table


def _one_of(choices: tuple[str, ...], value: Any, place: str) -> Any:
    if value not in choices:
        raise invalid_config(f"{place} must be one of {', '.join(choices)}, not {value!r}.")
    return value
