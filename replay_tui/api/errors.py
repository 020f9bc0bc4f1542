"""The errors that the API raises, and helpers to word those of a surface likewise."""

from replay_tui.core.base.errors import (
    InputError,
    ReplayError,
    cannot_read,
    describe_os_error,
    how_to_install,
)

__all__ = ["InputError", "ReplayError", "cannot_read", "describe_os_error", "how_to_install"]
