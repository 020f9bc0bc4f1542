"""Commands that outlast their calls. The outcome counts once, wherever it is told first."""

from dataclasses import dataclass, replace

from replay_tui.core.model.records import Result, Step
from replay_tui.importers.formats.codex.completions import Completion
from replay_tui.importers.reading.bookmarks import CannotResume
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import integer_at


@dataclass
class _Command:
    line: str
    session: int | None
    first_result: Result
    has_ended: bool = False


class Background:
    """Follows each such command until an event or a poll says how it ended."""

    def __init__(self, talk: Conversation) -> None:
        self._talk = talk
        self._commands: dict[str, _Command] = {}
        self._ended_sessions: set[int | None] = set()
        self.has_earlier_commands = False
        """Whether there were any before the bookmark, of which nothing more is known."""

    @property
    def is_used(self) -> bool:
        return self.has_earlier_commands or bool(self._commands or self._ended_sessions)

    def start(self, call: Step, result: Result, session: int | None) -> Result:
        """Note that a command goes on, and give its result so far."""
        self._commands[call.key] = _Command(call.command, session, result)
        if session is not None:
            self._ended_sessions.discard(session)
            self._talk.running[session] = call.command
        return replace(result, is_running=True)

    def find(self, completion: Completion, line: str) -> str:
        """Give the key of the call whose command has ended, if it is one of these."""
        if completion.tool != "exec_command":
            return ""
        if completion.id in self._commands:
            return completion.id
        if self.has_earlier_commands:
            raise CannotResume
        for key, command in self._commands.items():
            if command.session is not None and command.session == completion.session:
                return key
        unnumbered = (item for item in self._commands.items() if item[1].session is None)
        return next((key for key, command in unnumbered if command.line == line), "")

    def end(self, completion: Completion, result: Result) -> list[Result]:
        """Give a command the result of its event, unless a poll has had it."""
        command = self._commands.pop(result.key)
        if command.has_ended:
            return []
        self._ended_sessions |= {command.session, completion.session} - {None}
        return [result]

    def polled(self, poll: Step, result: Result) -> list[Result]:
        """Give the results that follow from what a poll saw."""
        session = integer_at(poll.arguments, "session_id")
        if self.has_earlier_commands and session not in self._talk.running:
            raise CannotResume
        if session is None or result.exit_code is None:
            return [result]
        if session in self._ended_sessions:
            return [replace(result, failed=False, exit_code=None)]
        for command in self._commands.values():
            if command.session == session and not command.has_ended:
                command.has_ended = True
                return [command.first_result, result]
        return [result]
