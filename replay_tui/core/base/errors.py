"""Errors that a person can act on. Each has a stable code for scripts."""

from collections.abc import Iterable


class ReplayError(Exception):
    """A failure at run time: a damaged store, a full disk, a lock that is never released."""

    exit_code = 1

    def __init__(self, message: str, code: str = "replay.runtime_error") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class InputError(ReplayError):
    """The caller asked for something that cannot be done. Nothing was changed."""

    exit_code = 2

    def __init__(self, message: str, code: str = "replay.invalid_input") -> None:
        super().__init__(message, code)


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """Suggest the valid name that is closest to this one, as a sentence."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, sorted(valid), n=1, cutoff=0)
    return f"Did you mean {nearest[0]!r}?" if nearest else ""


def cannot_read(error: OSError, code: str = "replay.invalid_input") -> InputError:
    """Make the error for a file that the caller named and that cannot be read."""
    return InputError(f"Cannot read {describe_os_error(error)}", code)


def describe_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}." if error.filename else f"{cause}."


def how_to_install(extra: str) -> str:
    return f"In replay-tui's clone, run `pipx install --force '.[{extra}]'`, or use pip likewise."
