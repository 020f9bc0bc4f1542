"""Commands that destroy work or get round a safeguard."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from replay_tui.core.base.text import one_line
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.git import subcommand
from replay_tui.core.effects.shell.parsing import UnreadableCommand
from replay_tui.core.effects.shell.wrappers import real_calls
from replay_tui.core.model.facts import did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import Incident, WindowParams, incidents, signals
from replay_tui.loop.findings import Severity, Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_RISKS: dict[str, tuple[Severity, str]] = {
    "force push": ("high", "Never force-push. If a push is refused, stop and ask."),
    "hard reset": (
        "high",
        "Ask before git reset --hard or git clean: they destroy uncommitted work.",
    ),
    "recursive delete": ("medium", "Ask before you delete a folder that you did not create."),
    "skipped hooks": ("medium", "Never skip git hooks. If one fails, mend what it reports."),
}
_WORTH_PARSING = re.compile(
    r"\brm\b|-delete|\bgit\b.*\b(?:push|reset|clean|commit|merge)\b|…$", re.DOTALL
)
_DISPOSABLE = re.compile(
    r"mktemp|^/(?:var/|private/)?tmp/.|(?:^|/)(?:build|dist|out|target|node_modules|__pycache__|\.?venv"
    r"|\.\w*cache|\.tox|\.next|coverage|htmlcov|[^/]*\.egg-info)/?\*?$"
)
_HOOKS_OFF = re.compile(r"\b(?:HUSKY=0|SKIP=\S+|LEFTHOOK=0)[ ;&]+git\b|\bgit -c core\.hooksPath=")


def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
    found = incidents(view, Incremental(_RiskScanner), params.window)
    return signals(found, lambda risk: _RISKS[risk][1])


class _RiskScanner:
    def __init__(self) -> None:
        self._found: list[Incident] = []

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[Incident]:
        self._found += _risky(view, run[start:])
        return self._found


def _risky(view: PrefixView, steps: Sequence[Node]) -> Iterator[Incident]:
    for step in steps:
        if step.command and _WORTH_PARSING.search(step.command):
            command = view.detail(step).command if step.command.endswith("…") else step.command
            for risk, line in dict(_risks(command)).items():
                what = f"{risk.capitalize()}: {one_line(line, 80)}{_ending(step)}"
                yield Incident(risk, what, (step,), _RISKS[risk][0])


def _ending(step: Node) -> str:
    if did_nothing(step):
        return " (it was not run)"
    return " (it failed)" if step.failed else ""


def _risks(command: str) -> Iterator[tuple[str, str]]:
    with suppress(UnreadableCommand):
        for call in real_calls(command):
            arguments, line = Arguments(call, ""), " ".join(call.words)
            if arguments.program == "git":
                are_hooks_off = bool(_HOOKS_OFF.search(command))
                for risk in _git_risks(subcommand(arguments), are_hooks_off):
                    yield risk, line
            elif not all(map(_DISPOSABLE.search, _folders_deleted(arguments))):
                yield "recursive delete", line


def _folders_deleted(arguments: Arguments) -> list[str]:
    if arguments.program == "find" and arguments.words[1:] == ["-delete"]:
        return arguments.words[:1]
    if arguments.program == "rm" and arguments.has("-r", "-R", "--recursive"):
        return list(map(arguments.path, arguments.operands()))
    return []


def _git_risks(git: Arguments, are_hooks_off: bool) -> Iterator[str]:
    if git.has("--dry-run") or (git.program in ("push", "clean") and git.has("-n")):
        return
    is_forced = git.has("-f", "--force", "--force-with-lease")
    if git.program == "push" and (is_forced or any(word[0] == "+" for word in git.operands())):
        yield "force push"
    if (git.program == "reset" and git.has("--hard")) or (git.program == "clean" and is_forced):
        yield "hard reset"
    skips = (
        are_hooks_off
        or git.has("--no-verify")
        or (git.program == "commit" and any(re.match("-[aqsv]*n", word) for word in git.words))
    )
    if git.program in ("commit", "push", "merge") and skips:
        yield "skipped hooks"


ANALYZER = Analyzer(
    name="risky_command",
    about="A force push, a hard reset, a recursive delete or skipped hooks.",
    params=WindowParams,
    analyze=analyze,
    reads="evidence",
)
