"""`nova.config.yml`, with the flags that win over it."""

from collections.abc import Callable
from pathlib import Path

import yaml
from pydantic import Field, ValidationError

from replay_tui.core.base.decoding import UnreadableText, read_text
from replay_tui.core.base.errors import InputError, cannot_read, did_you_mean
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.validation import Model, describe_invalid

DEFAULT_FILE = "nova.config.yml"


class Settings(Model):
    model: str | None = None
    agent_temperature: float | None = Field(None, ge=0, le=2)
    agent_max_steps: int = Field(50, ge=1)
    max_iterations: int = Field(6, ge=1)
    max_patch_lines: int = Field(500, ge=1)
    max_affected_files: int = Field(10, ge=1)
    blocked_paths: tuple[str, ...] = (".github/", ".env", "secrets/", "deployment/")
    test_command: str | None = None
    test_timeout: float = Field(300, gt=0, le=1e6)
    timeout: float = Field(1200, gt=0, le=1e6)
    allow_test_edits: bool = False
    check_environment: bool = True


def load_settings(path: Path | None, flags: Json, warn: Callable[[str], None]) -> Settings:
    """Read the settings file, and let the flags override it.

    A key that we do not know may be one of Nova's own, so it is passed over with a warning.
    """
    stated = _read(path) if path else {}
    for name in stated.keys() - Settings.model_fields.keys():
        warn(f"{path}: {name!r} is not used. {did_you_mean(str(name), Settings.model_fields)}")
    known = {
        k: v
        for source in (stated, flags)
        for k, v in source.items()
        if k in Settings.model_fields and v is not None
    }
    try:
        return Settings.model_validate(known)
    except ValidationError as error:
        raise InputError(f"In the rescue's settings, {describe_invalid(error)}.") from None


def _read(path: Path) -> Json:
    try:
        content = yaml.safe_load(read_text(path))
    except OSError as error:
        raise cannot_read(error) from error
    except (yaml.YAMLError, UnreadableText, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold settings by name.")
    return content or {}
