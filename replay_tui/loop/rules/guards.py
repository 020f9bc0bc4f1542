"""The policy's guards, read without the rest of it: a hook runs before every call."""

from pathlib import Path

from replay_tui.loop.policy.parsing import (
    invalid_config,
    read_settings_file,
    reject_unknown,
    require_table,
)
from replay_tui.loop.rules.rule import KEYS, Rule, is_rule

_KEYS_OF_ANY_ANALYZER = ("enabled", "severity_floor", "params", "ignore")


def adopted_guards(policy_path: Path) -> list[Rule]:
    """List the enabled rules that warn, ask or deny. Raises `InputError` if a rule is broken."""
    content = read_settings_file(policy_path) if policy_path.exists() else {}
    guards = []
    for name, table in require_table(content.get("config", {}), "config").items():
        if is_rule(table):
            reject_unknown(table, (*KEYS, *_KEYS_OF_ANY_ANALYZER), f"{name} key")
            rule, is_enabled = Rule.from_table(name, table), table.get("enabled", True)
            if not isinstance(is_enabled, bool):
                raise invalid_config(f"config.{name}.enabled must be true or false.")
            guards += [rule] if is_enabled and rule.guard != "off" else []
    return guards
