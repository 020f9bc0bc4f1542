"""The entry point. It imports little, since `hook` starts here before every call of an agent."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

_OPTIONS_WITH_A_VALUE = ("--root", "--now")


def main(arguments: Sequence[str] | None = None, name: str = "replay-tui") -> NoReturn:
    # A hook may have closed it.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # A parsed graph is many objects and no cycles, which the collector would walk again and again.
    gc.set_threshold(200_000)
    code = run(sys.argv[1:] if arguments is None else arguments, name)
    gc.freeze()  # Or Python would take every object apart before the process ends.
    sys.exit(code)


def run(arguments: Sequence[str], name: str = "replay-tui") -> int:
    command, others = split_command(arguments)
    if command == "hook" and not {"-h", "--help"}.intersection(others):
        from replay_tui.cli.hook import run_hook

        run_hook(others)
        return 0
    from replay_tui.cli.dispatch import dispatch

    return dispatch(arguments, name)


def split_command(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """Take the command's name, which may come after the shared options, out of the arguments."""
    others, position = list(arguments), 0
    while position < len(others) and others[position].startswith("-"):
        position += 2 if others[position] in _OPTIONS_WITH_A_VALUE else 1
    return (others.pop(position) if position < len(others) else ""), others
