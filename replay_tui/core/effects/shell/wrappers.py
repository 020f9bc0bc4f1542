"""Programs that only start another: `sudo`, `timeout 60`, `uv run`, `python -m`, `bash -c`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.effects.shell.parsing import Call, parse_calls

# Each with its options that take a value.
_WRAPPERS: dict[tuple[str, ...], str] = {
    ("sudo",): "-u -g",
    ("env",): "-u -C",
    ("nice",): "-n",
    ("timeout",): "-s -k",
    ("xargs",): "-n -I -P -d -L",
    ("npx",): "-p --package",
    ("uvx",): "--from --with --python",
    ("uv", "run"): "--with --python -p --extra --group --project --directory --package",
    ("conda", "run"): "-n --name -p",
    ("mise", "x"): "",
    ("pnpm", "dlx"): "",
    ("coverage", "run"): "--source --rcfile",
    **{(name,): "" for name in ("time", "nohup", "exec", "command", "stdbuf", "bunx", "xvfb-run")},
    **{(name, "run"): "" for name in ("poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "pipx")},
    **{(name, "exec"): "" for name in ("bundle", "npm", "pnpm", "yarn", "mise", "direnv")},
}
_SHELLS = ("bash", "sh", "zsh", "dash")
_DURATION_OR_SETTING = re.compile(r"[\d.]+[smh]?$|\w+=")
PYTHON = re.compile(r"python[\d.]*(?:\.exe)?|py|pypy3?")
_DEEPEST_SHELL = 5


def real_calls(command: str, folder: str = "", depth: int = 0) -> Iterator[Call]:
    """List a command line's calls without their wrappers, and those inside `bash -c` too."""
    for call in map(_unwrapped, parse_calls(command, folder)):
        script = _script_of(call)
        if script is None or depth == _DEEPEST_SHELL:
            yield call
            continue
        for inner in real_calls(script, call.folder, depth + 1):
            inner.position.exit_code_counts &= call.position.exit_code_counts
            yield inner
        if call.outputs:
            yield Call(["cat"], call.folder, is_piped_to=True, outputs=call.outputs)


def _script_of(call: Call) -> str | None:
    """Give the script that a shell or `eval` is to run, or None for any other call."""
    program, *words = call.words
    if program == "eval":
        return " ".join(words)
    if posixpath.basename(program) not in _SHELLS:
        return None
    for index, word in enumerate(words[:-1]):
        if re.fullmatch(r"-[a-z]*c", word):
            return words[index + 1]
    return None if words else call.stdin


def _unwrapped(call: Call) -> Call:
    words = call.words or [":"]
    while inner := _inside(words):
        # xargs adds operands, and the command line does not say which.
        words = [*inner, "$@"] if words[0] == "xargs" else inner
    return replace(call, words=words)


def _inside(words: list[str]) -> list[str]:
    """Give the command that a wrapper starts, or no words if this is not a wrapper."""
    program = posixpath.basename(words[0])
    if PYTHON.fullmatch(program) and "-m" in words[1:4]:
        return words[words.index("-m") + 1 :]
    name = next((n for n in ((program, *words[1:2]), (program,)) if n in _WRAPPERS), None)
    if name is None or words[:2] == ["command", "-v"]:
        return []
    index = len(name)
    while index < len(words) and (
        words[index][:1] == "-" or _DURATION_OR_SETTING.match(words[index])
    ):
        index += 2 if words[index] in _WRAPPERS[name].split() else 1
    return words[index:]
