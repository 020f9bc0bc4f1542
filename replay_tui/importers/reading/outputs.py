"""What a result's text says about the call, where no field does.

A harness wraps what a command printed in lines of its own. Only those lines are believed: the
command itself may have printed anything.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from replay_tui.core.model.nodes import Kind
from replay_tui.core.model.records import Result

EXIT_CODE = r"(-?\d{1,10})"
_RETURN_CODE = re.compile(
    rf"(?s)(?:<exception>(.*?)</exception>\s*)?<returncode>{EXIT_CODE}</\w+>\s*"
)
_CODE_AT_START = re.compile(rf"(?:Error: )?Exit code:? {EXIT_CODE}(?:\n|\Z)")
_CODE_AT_END = re.compile(
    rf"(?:\[(?:The command completed|Command finished) with|exited with)"
    rf" exit code {EXIT_CODE}\.?[\]>]"
)
_EXITED_WITH = re.compile(rf"(?:Command failed: |\[)?Command exited with code {EXIT_CODE}[.\]]?")
_REJECTION = re.compile(
    r"\s*(?:<tool_use_error>|ERROR:\s*\n|apply_patch verification failed|execution error: "
    r"|(?:exec command|patch) rejected|(?:exec_command|write_stdin) failed|failed in sandbox"
    r"|failed to parse function arguments|unsupported (?:custom tool )?call|aborted(?: by user|\Z)"
    r"|Wall time: [\d.]+ seconds\naborted by user|The user doesn't want to proceed"
    r"|Your proposed edit has introduced|Your edit was not applied|No replacement was performed"
    r"|The last command <command>|Invalid `\w+` parameter|Tool execution blocked: "
    r"|(?:Command|Tool call) blocked by PreToolUse hook|MCP tool call cancelled"
    r"|user (?:rejected|cancelled) MCP tool call)"
)
_TRACEBACK_END = re.compile(r'(?m)^  File ".*\n(?:  .*\n){0,4}[\w.]*(?:Error|Exception)\b.*\Z')


@dataclass(frozen=True)
class CallOutcome:
    output: str
    exit_code: int | None = None
    failed: bool | None = None
    session: int | None = None
    """For a command that is still running, the number by which later calls poll it."""


Unwrap = Callable[[str, Kind], CallOutcome | None]
"""Reads the result of a kind of call, or gives None if its own harness did not wrap the text."""


def read_output(text: str, kind: Kind, unwrappers: Iterable[Unwrap] = ()) -> CallOutcome:
    """Read a call's outcome from the text of its result.

    A tool that reports no error has worked. A command has to show its exit code for that.
    """
    for unwrap in unwrappers:
        if outcome := unwrap(text, kind):
            return outcome
    if kind in ("command", "edit") and (outcome := _return_code(text) or _bare_code(text)):
        return outcome
    if is_rejection(text):
        return CallOutcome(text, failed=True)
    return CallOutcome(text, failed=None if kind == "command" else False)


def is_rejection(text: str) -> bool:
    """Tell whether a text begins as a harness's does when it would not carry out a call."""
    return bool(_REJECTION.match(text))


def ends_in_traceback(output: str) -> bool:
    """Tell whether an output ends in a Python traceback, which shows failure with no exit code."""
    return bool(_TRACEBACK_END.search(output.rstrip()[-2000:]))


def exited(output: str, code: int) -> CallOutcome:
    return CallOutcome(output, code, failed=code != 0)


def with_exit_code(result: Result, code: int | None) -> Result:
    """Let an exit code decide whether a call failed, if the format has recorded one."""
    return result if code is None else replace(result, exit_code=code, failed=code != 0)


def split_exit_line(text: str) -> tuple[str, int | None]:
    """Take off the line `Command exited with code N`, with which several agents end an output."""
    output, _, last_line = text.rstrip().rpartition("\n")
    found = _EXITED_WITH.fullmatch(last_line)
    return (output.rstrip(), int(found[1])) if found else (text, None)


def _return_code(text: str) -> CallOutcome | None:
    if not (header := _RETURN_CODE.match(text)):
        return None
    output = text[header.end() :].removeprefix("<output>\n").rstrip().removesuffix("</output>")
    return exited(output + (header[1] or ""), int(header[2]))


def _bare_code(text: str) -> CallOutcome | None:
    last_line = text.rstrip().rpartition("\n")[2]
    code = _CODE_AT_START.match(text) or _CODE_AT_END.search(last_line[-100:])
    return exited(text, int(code[1])) if code else None
