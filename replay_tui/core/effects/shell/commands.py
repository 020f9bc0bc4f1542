"""From a command line to its effects. What we do not understand is `unknown`, never nothing."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from replay_tui.core.base.paths import is_absolute, unmoved
from replay_tui.core.effects.effects import LOOKS, Effect
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.dev_tools import dev_tool
from replay_tui.core.effects.shell.file_tools import FILE_TOOLS, Handler, written
from replay_tui.core.effects.shell.git import forge, git, subcommand
from replay_tui.core.effects.shell.parsing import Call, UnreadableCommand, printed_by
from replay_tui.core.effects.shell.wrappers import real_calls

_TOUCH_NO_CODE = frozenset(
    """: true false echo printf pwd which whereis type command date sleep wait env printenv export
    set unset alias exit return test [ mkdir chmod chown whoami id uname hostname ps pgrep
    kill pkill killall lsof df free top nproc tr seq yes basename dirname read popd clear history
    man jobs column rev mktemp netstat ss nvm pyenv time apt-cache""".split()  # noqa: SIM905
)
_HANDLERS: dict[str, Handler] = FILE_TOOLS | {"git": git, "gh": forge, "glab": forge}


class CallEffects(NamedTuple):
    call: Call
    effects: tuple[Effect, ...]


def effects_of_command(
    command: str, project: str = "", folder: str = "", relocate: Callable[[str], str] = unmoved
) -> tuple[Effect, ...]:
    """Give what a command that ran in `folder` does, with its paths relative to `project`.

    `relocate` renames the paths in other checkouts. What git does outside of all is left out.
    """
    calls = read_calls(command, project, folder)
    if calls is None:
        return (Effect("unknown"),)
    return tuple(
        effect.renamed(relocate)
        for call in calls
        for effect in call.effects
        if not (effect.git_folder and is_absolute(relocate(effect.git_folder)))
    )


@lru_cache(maxsize=4096)
def read_calls(command: str, project: str, folder: str) -> tuple[CallEffects, ...] | None:
    """Give each call of a command line with its effects, or None if it cannot be parsed."""
    try:
        calls = [Arguments(call, project) for call in real_calls(command, folder)]
    except UnreadableCommand:
        return None
    return tuple(CallEffects(each.call, tuple(map(_if_certain, _effects(each)))) for each in calls)


def plain_words(call: Call) -> list[str]:
    """Give a call's words without its program's folder, and without git's own options."""
    if call.program == "git":
        return ["git", *subcommand(Arguments(call, "")).call.words]
    return [call.program, *call.words[1:]]


def _effects(arguments: Arguments) -> Iterator[Effect]:
    call, program = arguments.call, arguments.program
    if call.inputs:
        yield arguments.effect("read", call.inputs)
    if program in _HANDLERS:
        yield from _HANDLERS[program](arguments)
    elif program not in _TOUCH_NO_CODE or call.words[0].startswith("./"):
        yield from dev_tool(arguments)
    for path, is_appended in call.outputs:
        prints_one_file = program == "cat" and len(arguments.words) == 1 and arguments.operands()
        if prints_one_file and not is_appended:
            yield arguments.effect("copy", [*arguments.words, path])
        else:
            yield written(arguments, path, printed_by(call), is_appended)


def _if_certain(effect: Effect) -> Effect:
    """Widen an effect whose path holds a variable: a read to any file, a change to `unknown`."""
    if not any("$" in path or "`" in path or "{}" in path for path in effect.paths):
        return effect
    if effect.verb in LOOKS:
        return Effect("list" if effect.verb == "list" else "search", (".",), effect.program)
    if effect.verb in ("test", "lint", "build", "format", "stage", "commit"):
        return Effect(effect.verb, (".",), effect.program, suffixes=effect.suffixes)
    return Effect("unknown", program=effect.program)
