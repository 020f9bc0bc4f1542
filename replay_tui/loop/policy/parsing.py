"""Reading a policy or a candidate as plain tables, before anything is validated."""

import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from replay_tui.core.base.decoding import UnreadableText, read_text
from replay_tui.core.base.errors import InputError, cannot_read, did_you_mean
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.pattern import InvalidPattern, Pattern

_LOOKS_AROUND = re.compile(r"\(\?<?[=!]")


def invalid_config(message: str) -> InputError:
    return InputError(message, "loop.invalid_config")


def read_settings_file(path: Path) -> Json:
    try:
        return parse_settings(read_text(path), path)
    except OSError as error:
        raise cannot_read(error, "loop.invalid_config") from error
    except UnreadableText as error:
        raise invalid_config(f"Cannot read {path}: {error}.") from error


def parse_settings(text: str, path: Path) -> Json:
    """Parse TOML or JSON, which are told apart by their content."""
    try:
        content: Json = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise invalid_config(f"{path} is not valid TOML or JSON: {error}.") from error
    return content


def parse_pattern(source: str, place: str) -> Pattern:
    """Compile a setting's regular expression. `place` names the setting in an error."""
    try:
        return Pattern(source)
    except InvalidPattern as error:
        cause = str(error)
        if _LOOKS_AROUND.search(source):
            cause = "a pattern cannot look ahead or behind, so write an `unless` for that"
        raise invalid_config(f"{place} is not a valid pattern: {cause}.") from None


def reject_unknown(given: Iterable[str], valid: Iterable[str], what: str) -> None:
    valid = list(valid)
    for name in given:
        if name not in valid:
            raise invalid_config(f"Unknown {what} {name!r}. {did_you_mean(name, valid)}".strip())


def require_table(value: Any, place: str) -> Json:
    if not isinstance(value, dict):
        raise invalid_config(f"{place} must be a table.")
    return value
