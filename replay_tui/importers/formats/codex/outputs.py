"""Taking off the lines in which Codex wraps what a tool printed."""

import re
from dataclasses import dataclass

from replay_tui.core.model.nodes import Kind
from replay_tui.importers.reading.fields import dig, embedded_json, integer_at, text_at
from replay_tui.importers.reading.outputs import (
    EXIT_CODE,
    CallOutcome,
    exited,
    is_rejection,
    read_output,
)

_OUTPUT = re.compile(r"(?m)^Output:(?:\r?\n|\Z)")
_START = ("Exit code: ", "Chunk ID: ", "Wall time: ", "Command: ", "Process ")
_CODE = re.compile(rf"(?m)^(?:Exit code:|Process exited with code) {EXIT_CODE}\r?$")
_SESSION = re.compile(r"(?m)^Process running with session ID (\d{1,10})")
_TOOL_HEADER = re.compile(r"Wall time: [\d.]+ seconds\nOutput:\n?")
_SCRIPT_HEADER = re.compile(
    r"Script (\w+)(?: with cell ID (\S+))?.*\nWall time .*(?:\nOutput:)?\n*"
)
_SCRIPT_SESSION = re.compile(r'[{,]"session_id": ?(\d{1,10})[,}]')
_SCRIPT_CODE = re.compile(rf'[{{,]"exit_code": ?{EXIT_CODE}[,}}]')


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
            return exited(output, max(codes, key=bool))
        session = _SCRIPT_SESSION.search(self.printed)
        return CallOutcome(output, session=int(session[1]) if session else None)


def unwrap(text: str, kind: Kind) -> CallOutcome | None:
    script = ScriptOutput.parse(text)
    if kind in ("command", "edit"):
        return script.outcome if script else _from_json(text) or _from_header(text)
    if script:
        return CallOutcome(script.outcome.output, failed=bool(script.outcome.failed))
    header = _TOOL_HEADER.match(text)
    return read_output(text[header.end() :], kind) if header else None


def _from_json(text: str) -> CallOutcome | None:
    wrapper = embedded_json(text)
    output, code = dig(wrapper, "output"), integer_at(wrapper, "metadata", "exit_code")
    return exited(output, code) if isinstance(output, str) and code is not None else None


def _from_header(text: str) -> CallOutcome | None:
    if not text.startswith(_START):
        return None
    # The header may begin with the command, and that may hold any line.
    timed = max(text.find("Wall time: "), 0)
    if not (divider := _OUTPUT.search(text, timed)):
        return None
    header, output = text[: divider.start()], text[divider.end() :]
    if session := _SESSION.search(header, timed):
        return CallOutcome(output, session=int(session[1]))
    codes = _CODE.findall(header)
    return exited(output, int(codes[-1])) if codes else None
