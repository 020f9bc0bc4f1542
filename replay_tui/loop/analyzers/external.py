"""An analyzer of the user's own: a command that reads steps and prints findings, as JSON."""

import json
import subprocess
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError

from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.core.base.validation import describe_invalid
from replay_tui.loop.analyzer import Analyzer, Params
from replay_tui.loop.findings import Signal
from replay_tui.loop.view import PrefixView

_TIMEOUT_SECONDS = 60


class _AnyParams(Params):
    model_config = ConfigDict(extra="allow")


class CommandFailed(Exception):
    pass


def command_analyzer(name: str, command: Sequence[str], root: Path) -> Analyzer:
    """Make an analyzer that runs the command in the folder `root`."""

    def analyze(view: PrefixView, params: Params, now: datetime) -> list[Signal]:
        request = {
            "now": format_time(now),
            "params": params.model_dump(),
            "steps": [step.to_json() for step in view.steps()],
        }
        return _signals(_run(command, root, json.dumps(request)))

    about = f"Runs {' '.join(command)}"
    return Analyzer(name=name, about=about, analyze=analyze, reads="command", params=_AnyParams)


def _run(command: Sequence[str], root: Path, request: str) -> bytes:
    try:
        done = subprocess.run(
            command, input=request.encode(), cwd=root, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CommandFailed(f"{command[0]} gave no answer in {_TIMEOUT_SECONDS} s") from None
    except OSError as error:
        raise CommandFailed(f"{command[0]} could not start: {error.strerror}") from None
    if done.returncode:
        said = one_line(done.stderr.decode(errors="replace")[-200:])
        raise CommandFailed(f"{command[0]} exited with {done.returncode}. {said}".strip())
    return done.stdout


def _signals(output: bytes) -> list[Signal]:
    try:
        answer = json.loads(output)
        findings = answer.get("findings") if isinstance(answer, dict) else answer
        return TypeAdapter(list[Signal]).validate_python(findings)
    except ValidationError as error:
        raise CommandFailed(f"its findings are not valid ({describe_invalid(error)})") from None
    except ValueError:
        raise CommandFailed("it did not print JSON") from None
