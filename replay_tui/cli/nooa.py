"""`nooa replay …` is `replay-tui …`. Any other subcommand belongs to the real `nooa`."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from replay_tui.cli.main import main as replay
from replay_tui.cli.main import split_command

# Every copy of this script that the call has passed, so that two copies cannot call each other.
_PASSED = "REPLAY_TUI_NOOA_PASSED"


def main() -> NoReturn:
    arguments = sys.argv[1:]
    command, others = split_command(arguments)
    if command == "replay":
        replay(others, "nooa replay")
    passed = [*os.environ.get(_PASSED, "").split(os.pathsep), str(Path(sys.argv[0]).resolve())]
    for folder in os.get_exec_path():
        other = shutil.which("nooa", path=folder) if folder else None
        if other and str(Path(other).resolve()) not in passed:
            os.execve(other, [other, *arguments], os.environ | {_PASSED: os.pathsep.join(passed)})
    _explain(arguments)


def _explain(arguments: list[str]) -> NoReturn:
    from replay_tui.api.errors import InputError
    from replay_tui.cli.output import report_error

    message = "This `nooa` has only `nooa replay …`, and no other `nooa` is on PATH."
    if arguments in (["-h"], ["--help"]):
        print(message, "See `nooa replay --help`.")
        sys.exit(0)
    report_error(InputError(message), as_json="--json" in arguments)
    sys.exit(InputError.exit_code)
