"""Finding the calls of a command line that are checks."""

import re
from typing import NamedTuple

from replay_tui.core.effects.effects import CHECKS, TOOL_NAMES, Verb
from replay_tui.core.effects.shell.commands import CallEffects, read_calls
from replay_tui.core.effects.shell.dev_tools import CHECKING_PROGRAMS, PROJECT_TASK_RUNNERS
from replay_tui.core.effects.shell.exit_codes import Position
from replay_tui.core.effects.shell.parsing import Call

_PROGRAMS = "|".join(map(re.escape, sorted(CHECKING_PROGRAMS)))
_MAY_CHECK = re.compile(rf"(?:^|[\s/;&|(\"'])(?:{_PROGRAMS}|python[\d.]*)(?![\w/.-])|\.sh\b|\./\w")
_ONLY_TELLS = frozenset(
    """--help -h --version --collect-only --co --fixtures -list --list --listTests --list-tests
    --dry-run --showConfig --print-config""".split()  # noqa: SIM905
)
# Others with such a word in their names, as `test-server.sh`, more often only help with tests.
_CHECKING_SCRIPT = re.compile(
    r"(?:^|/)(?:(?:run[-_]?)?(?:tests?|lint|check|typecheck|build|ci)(?:\.\w+)?|manage\.py"
    r"|test_\w+\.py|[^/]+[._](?:test|spec)\.\w+)$"
)
_TOOLS: dict[Verb, re.Pattern[str]] = {
    verb: re.compile(TOOL_NAMES[verb]) for verb in ("test", "build")
}
_HOUSEKEEPING = ("install", "autoupdate", "cache", "config", "linters", "help", "rule", "init")


class Part(NamedTuple):
    """One call of a command line."""

    call: Call
    checks: tuple[Verb, ...] = ()
    """Which of `test`, `lint` and `build` it does."""
    is_unknown_task: bool = False
    """Whether it is a task such as `make quick`, of which only the output can tell."""


def parts_of(command: str, project: str = "", folder: str = "") -> list[Part]:
    """List a command line's calls. If a quick search rules out a check, the list is empty."""
    if not _MAY_CHECK.search(command):
        return []
    return [_part(read) for read in read_calls(command, project, folder) or ()]


def parts_of_tool(tool: str) -> list[Part]:
    """Give a tool such as `run_tests` as the one call of a command line."""
    verbs = tuple(verb for verb, name in _TOOLS.items() if name.search(tool))
    call = Call([tool], "", position=Position(exit_code_counts=True))
    return [Part(call, verbs)] if verbs else []


def _part(read: CallEffects) -> Part:
    call = read.call
    verbs = [effect.verb for effect in read.effects]
    checks = tuple(verb for verb in verbs if verb in CHECKS)
    is_unknown_task = call.program in PROJECT_TASK_RUNNERS and "unknown" in verbs
    scripts = (path for effect in read.effects if effect.verb == "run" for path in effect.paths)
    if checks and not all(_CHECKING_SCRIPT.search(script) for script in scripts):
        checks, is_unknown_task = (), True
    if (checks or is_unknown_task) and _checks_nothing(call):
        return Part(call)
    return Part(call, checks, is_unknown_task)


def _checks_nothing(call: Call) -> bool:
    if call.program in ("make", "just") and "-n" in call.words:
        return True
    if call.program == "go" and any("@" in word for word in call.words):
        return True
    is_housekeeping = "".join(call.words[1:2]) in _HOUSEKEEPING
    if is_housekeeping and call.program not in ("go", "mvn", "mvnw"):
        return True
    return not _ONLY_TELLS.isdisjoint(call.words)
