"""`.nooa/environment.toml`: what a project's commands need that cannot be found by looking."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from replay_tui.core.base.decoding import UnreadableText, read_text
from replay_tui.core.base.errors import InputError, cannot_read
from replay_tui.core.base.validation import Model, describe_invalid
from replay_tui.core.store.store import Store

SETTINGS_FILE = ".nooa/environment.toml"

_Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_Pattern = Annotated[str, Field(min_length=1)]


class EnvironmentSettings(Model):
    virtualenv: str | None = None
    """The one to activate: absolute, or from the project's folder."""
    ignored_files: tuple[_Pattern, ...] = ()
    """Globs, from the project's folder, for files that git ignores and that the checkout needs."""
    pass_variables: tuple[_Name, ...] = ()
    """The user's variables that a command gets although their names suggest a secret."""
    variables: dict[_Name, str] = Field(default_factory=dict)

    def seen_from(self, folder: Path, root: Path) -> "EnvironmentSettings":
        """Give the same settings with paths from a folder of the project at `root`."""
        up, virtualenv = Path(os.path.relpath(root, folder)), self.virtualenv
        if virtualenv and not virtualenv.startswith("~"):
            virtualenv = str(up / virtualenv)
        ignored = tuple((up / each.strip("/")).as_posix() for each in self.ignored_files)
        return self.model_copy(update={"virtualenv": virtualenv, "ignored_files": ignored})


def load_environment_settings(store: Store) -> EnvironmentSettings:
    path = store.folder / "environment.toml"
    try:
        return EnvironmentSettings.model_validate(tomllib.loads(read_text(path)))
    except FileNotFoundError:
        return EnvironmentSettings()
    except OSError as error:
        raise cannot_read(error) from error
    except (tomllib.TOMLDecodeError, UnreadableText) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise InputError(f"In {path}, {describe_invalid(error)}.") from None
