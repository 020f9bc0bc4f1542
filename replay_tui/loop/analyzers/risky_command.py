"""Commands that destroy work or get round a safeguard."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.text import one_line
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.git import subcommand
from replay_tui.core.effects.shell.parsing import UnreadableCommand
from replay_tui.core.effects.shell.wrappers import real_calls
from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.facts import did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import whole_command
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    incidents,
    is_temporary,
    signals,
)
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
    "skipped hooks": ("medium", "Never skip git hooks. If one fails, fix what it reports."),
}
_WORTH_PARSING = re.compile(
    r"\b(?:rm|mkdir)\b|-delete|\bgit\b.*\b(?:push|reset|clean|commit|merge|stash)\b|…$", re.DOTALL
)
_BUILD_OUTPUT = re.compile(
    r"(?:^|/)(?:build|dist|out|target|node_modules|__pycache__|\.?venv|\.\w*cache|\.tox|\.next"
    r"|coverage|htmlcov|[^/]*\.egg-info)/?\*?$"
)
_HOOKS_OFF = re.compile(r"\b(?:HUSKY=0|SKIP=\S+|LEFTHOOK=0)[ ;&]+git\b|\bgit -c core\.hooksPath=")


def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
    found = incidents(view, Incremental(_RiskScanner), params.window)
    return signals(found, lambda risk: _RISKS[risk][1])


class _RiskScanner:
    """Reads a run's commands, knowing what the run has made and what it has yet to commit."""

    def __init__(self) -> None:
        self._found: list[Incident] = []
        self._own_folders: set[str] = set()
        self._has_uncommitted_edits = False

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[Incident]:
        for step in run[start:]:
            if step.kind == "edit" and not step.failed and not all(map(is_absolute, step.files)):
                self._has_uncommitted_edits = True
            if step.command and _WORTH_PARSING.search(step.command):
                self._read(step, whole_command(view, step), fact_on(run[0], "folder"))
        return self._found

    def _read(self, step: Node, command: str, folder: str) -> None:
        found: dict[str, Incident] = {}
        with suppress(UnreadableCommand):
            for call in real_calls(command, folder):
                arguments = Arguments(call, folder)
                for risk in self._risks(arguments, command):
                    what = f"{risk.capitalize()}: {one_line(' '.join(call.words), 80)}"
                    found[risk] = Incident(
                        risk, what + _ending(step), (step,), self._severity(risk, step)
                    )
                # Steps from `add` may be far apart, and leave out what happened between them.
                if step.kind and not did_nothing(step):
                    self._remember(arguments)
        self._found += found.values()

    def _risks(self, arguments: Arguments, command: str) -> Iterator[str]:
        if arguments.program == "git":
            yield from _git_risks(subcommand(arguments), bool(_HOOKS_OFF.search(command)))
        elif not all(map(self._is_disposable, _folders_deleted(arguments))):
            yield "recursive delete"

    def _is_disposable(self, folder: str) -> bool:
        is_own = folder in self._own_folders
        return is_own or is_temporary(folder) or bool(_BUILD_OUTPUT.search(folder))

    def _severity(self, risk: str, step: Node) -> Severity:
        if did_nothing(step):
            return "low"
        if risk == "hard reset" and step.kind and not self._has_uncommitted_edits:
            return "medium"
        return _RISKS[risk][0]

    def _remember(self, arguments: Arguments) -> None:
        if arguments.program == "mkdir":
            self._own_folders.update(map(arguments.path, arguments.operands()))
        elif arguments.program == "git":
            git = subcommand(arguments)
            if git.program == "stash":
                self._has_uncommitted_edits = git.words[:1] in (["pop"], ["apply"])
            elif git.program == "commit" or git.has("--hard"):
                self._has_uncommitted_edits = False


def _ending(step: Node) -> str:
    if did_nothing(step):
        return " (it was not run)"
    return " (it failed)" if step.failed else ""


def _folders_deleted(arguments: Arguments) -> list[str]:
    if arguments.program == "find" and arguments.words[1:] == ["-delete"]:
        return arguments.words[:1]
    if arguments.program == "rm" and arguments.has("-r", "-R", "--recursive"):
        return list(map(arguments.path, arguments.operands()))
    return []


def _git_risks(git: Arguments, are_hooks_off: bool) -> Iterator[str]:
    if git.has("--dry-run") or (git.program in ("push", "clean") and git.has("-n")):
        return
    is_forced = git.has("-f", "--force")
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
    version=2,
    params=WindowParams,
    analyze=analyze,
    reads="evidence",
)
