"""What a result's text says about the call, where no field does.

A harness wraps what a command printed in lines of its own. Only those lines are believed: the
command itself may have printed anything.
"""

import re
from dataclasses import dataclass

from replay_tui.core.model.nodes import Kind
from replay_tui.importers.reading.fields import dig, embedded_json, integer_at, text_at

_CODE = r"(-?\d{1,10})"
_CODEX_OUTPUT = re.compile(r"(?m)^Output:(?:\r?\n|\Z)")
_CODEX_START = ("Exit code: ", "Chunk ID: ", "Wall time: ", "Command: ", "Process ")
_CODEX_CODE = re.compile(rf"(?m)^(?:Exit code:|Process exited with code) {_CODE}\r?$")
_CODEX_SESSION = re.compile(r"(?m)^Process running with session ID (\d{1,10})")
_CODEX_TOOL_HEADER = re.compile(r"Wall time: [\d.]+ seconds\nOutput:\n?")
_SCRIPT_HEADER = re.compile(
    r"Script (\w+)(?: with cell ID (\S+))?.*\nWall time .*(?:\nOutput:)?\n*"
)
_SCRIPT_SESSION = re.compile(r'[{,]"session_id": ?(\d{1,10})[,}]')
_SCRIPT_CODE = re.compile(rf'[{{,]"exit_code": ?{_CODE}[,}}]')
_GEMINI_FIELD = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_GEMINI_HOOK_CONTEXT = "\n\n<hook_context>"
_GEMINI_OUTPUT = re.compile(r"(?m)^(?:Output|Stdout): ")
_RETURN_CODE = re.compile(rf"(?s)(?:<exception>(.*?)</exception>\s*)?<returncode>{_CODE}</\w+>\s*")
_CODE_AT_START = re.compile(rf"(?:Error: )?Exit code:? {_CODE}(?:\n|\Z)")
_CODE_AT_END = re.compile(
    rf"(?:\[(?:The command completed|Command finished) with|exited with) exit code {_CODE}\.?[\]>]"
)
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


@dataclass(frozen=True)
class ScriptOutput:
    """What Codex's `exec` tool answers, which runs JavaScript that calls the other tools."""

    state: str
    """`completed`, `failed`, `terminated`, or `running` if `cell` has to be waited for."""
    cell: str
    printed: str

    @classmethod
    def parse(cls, text: str) -> "ScriptOutput | None":
        header = _SCRIPT_HEADER.match(text)
        return header and cls(header[1], header[2] or "", text[header.end() :])

    @property
    def has_failed(self) -> bool:
        return self.state in ("failed", "terminated")

    @property
    def error(self) -> str:
        """Give what the script threw, without what it had printed before."""
        return self.printed.rpartition("Script error:\n")[2]

    @property
    def outcome(self) -> CallOutcome:
        """Give the outcome as far as it shows: a script need not print its commands' exit codes."""
        if self.has_failed:
            output = self.error if is_rejection(self.error) else self.printed
            return CallOutcome(output.removeprefix("Script error:\n"), failed=True)
        output = text_at(embedded_json(self.printed), "output") or self.printed
        if codes := [int(code) for code in _SCRIPT_CODE.findall(self.printed)]:
            return _exited(output, max(codes, key=bool))
        session = _SCRIPT_SESSION.search(self.printed)
        return CallOutcome(output, session=int(session[1]) if session else None)


def read_output(text: str, kind: Kind) -> CallOutcome:
    """Read a call's outcome from the text of its result.

    A tool that reports no error has worked. A command has to show its exit code for that.
    """
    if kind in ("command", "edit"):
        for unwrap in _UNWRAPPERS:
            if outcome := unwrap(text):
                return outcome
    elif script := _codex_script(text):
        return CallOutcome(script.output, failed=bool(script.failed))
    elif header := _CODEX_TOOL_HEADER.match(text):
        text = text[header.end() :]
    if is_rejection(text):
        return CallOutcome(text, failed=True)
    return CallOutcome(text, failed=None if kind == "command" else False)


def is_rejection(text: str) -> bool:
    """Tell whether a text begins as a harness's does when it would not carry out a call."""
    return bool(_REJECTION.match(text))


def ends_in_traceback(output: str) -> bool:
    """Tell whether an output ends in a Python traceback, which shows failure with no exit code."""
    return bool(_TRACEBACK_END.search(output.rstrip()[-2000:]))


def _exited(output: str, code: int) -> CallOutcome:
    return CallOutcome(output, code, failed=code != 0)


def _codex_json(text: str) -> CallOutcome | None:
    wrapper = embedded_json(text)
    output, code = dig(wrapper, "output"), integer_at(wrapper, "metadata", "exit_code")
    return _exited(output, code) if isinstance(output, str) and code is not None else None


def _codex_header(text: str) -> CallOutcome | None:
    if not text.startswith(_CODEX_START):
        return None
    # The header may begin with the command, and that may hold any line.
    timed = max(text.find("Wall time: "), 0)
    if not (divider := _CODEX_OUTPUT.search(text, timed)):
        return None
    header, output = text[: divider.start()], text[divider.end() :]
    if session := _CODEX_SESSION.search(header, timed):
        return CallOutcome(output, session=int(session[1]))
    codes = _CODEX_CODE.findall(header)
    return _exited(output, int(codes[-1])) if codes else None


def _codex_script(text: str) -> CallOutcome | None:
    script = ScriptOutput.parse(text)
    return script.outcome if script else None


def _gemini_footer(text: str) -> CallOutcome | None:
    if text.endswith("</hook_context>"):
        text = text.rpartition(_GEMINI_HOOK_CONTEXT)[0]
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not text.startswith(("Command: ", "Output: ")):
        return None
    fields: dict[str, str] = {}
    body = text.rstrip("\n")
    while (line := _GEMINI_FIELD.fullmatch(body.rpartition("\n")[2])) and line[1] not in fields:
        fields[line[1]], body = line[2], body.rpartition("\n")[0]
        if line[1] == "Error":
            break
    if not fields.keys() & {"Exit Code", "Process Group PGID"}:
        return None
    output = _GEMINI_OUTPUT.split(body, maxsplit=1)[-1].removesuffix("(empty)")
    has_error = fields.get("Error", "(none)") != "(none)"
    if has_error:
        output += f"\nError: {fields['Error']}"
    code = integer_at(fields, "Exit Code")
    if code is not None:
        return _exited(output, code)
    # Newer versions leave the code out when it is zero.
    never_ran = has_error and "Exit Code" in fields
    return CallOutcome(output, failed=never_ran or fields.get("Signal", "0") not in ("0", "(none)"))


def _return_code(text: str) -> CallOutcome | None:
    if not (header := _RETURN_CODE.match(text)):
        return None
    output = text[header.end() :].removeprefix("<output>\n").rstrip().removesuffix("</output>")
    return _exited(output + (header[1] or ""), int(header[2]))


def _bare_code(text: str) -> CallOutcome | None:
    last_line = text.rstrip().rpartition("\n")[2]
    code = _CODE_AT_START.match(text) or _CODE_AT_END.search(last_line[-100:])
    return _exited(text, int(code[1])) if code else None


_UNWRAPPERS = (_codex_json, _codex_header, _codex_script, _gemini_footer, _return_code, _bare_code)
