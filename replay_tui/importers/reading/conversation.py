"""Building one run's steps from prompts, words, calls and results, for every format."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from replay_tui.core.base.text import one_line
from replay_tui.core.model.nodes import Kind
from replay_tui.core.model.records import Response, Result, Run, Step, Usage
from replay_tui.importers.reading.fields import dig, embedded_json, integer_at, text_at
from replay_tui.importers.reading.outputs import CallOutcome, Unwrap, read_output
from replay_tui.importers.reading.prompts import (
    COMPACTED,
    USER_COMMAND,
    notice_in,
    without_boilerplate,
)
from replay_tui.importers.reading.tools import Tools, translate_call
from replay_tui.importers.reading.usage import inclusive_usage


@dataclass
class Conversation:
    """Makes one run's steps.

    What the agent says is held until the next call, which takes it as its `said`. If the turn ends
    first, it becomes a message.
    """

    run: str
    last_key: str = ""
    rewound_to: str = ""
    """The key of the step that the next one follows, if that is not the last."""
    thoughts: list[str] = field(default_factory=list)
    remark: Step | None = None
    taken_key: str = ""
    """The key of the remark that `take_words` took for the next step."""
    unspent_tokens: int = 0
    tokens_by_response: dict[str, int] = field(default_factory=dict)
    unanswered: dict[str, Step] = field(default_factory=dict)
    running: dict[int | None, str] = field(default_factory=dict)
    """The command lines that outlasted their calls, by session number."""
    unwrappers: tuple[Unwrap, ...] = ()
    own_tools: Tools | None = None
    first_model: str = ""

    def emit(self, step: Step) -> Step:
        """Give a step its place and the tokens spent since the step before."""
        after = step.after or self.rewound_to
        step = step.changed(tokens=self.unspent_tokens, after=after, replaces=self.taken_key)
        self.last_key, self.rewound_to, self.taken_key, self.unspent_tokens = step.key, "", "", 0
        return step

    def answered_by(self, model: str) -> Iterator[Run]:
        """Name the run's model, if this is the first that has answered."""
        if model and not self.first_model:
            self.first_model = model
            yield Run(id=self.run, model=model)

    def spend(
        self, key: str, usage: Usage, at: datetime | None, *, model: str = "", response_id: str = ""
    ) -> Response:
        """Make a snapshot of a response. The next step gets the tokens that it adds."""
        counted = self.tokens_by_response.get(key, 0)
        self.tokens_by_response[key] = max(usage.tokens, counted)
        self.unspent_tokens += max(usage.tokens - counted, 0)
        return Response(run=self.run, key=key, id=response_id, usage=usage, at=at, model=model)

    def spend_on(self, key: str, completion: Any, at: datetime | None) -> Response:
        """Make a snapshot from an API's own response, with its `id`, `model` and `usage`."""
        usage, model = inclusive_usage(dig(completion, "usage")), text_at(completion, "model")
        return self.spend(key, usage, at, model=model, response_id=text_at(completion, "id"))

    def think(self, text: str) -> None:
        if text.strip():
            self.thoughts.append(text.strip())

    def say(self, key: str, text: str, at: datetime | None, raw: Any) -> None:
        if text.strip():
            if said := self.remark:
                key, text, at, raw = said.key, f"{said.text}\n\n{text}", said.at, said.raw
            text = text.strip()
            self.remark = Step(run=self.run, key=key, kind="message", at=at, text=text, raw=raw)

    def take_words(self) -> str:
        """Give the thoughts and words that are held, and forget them."""
        said = "\n\n".join([*self.thoughts, self.remark.text if self.remark else ""])
        self.taken_key = self.remark.key if self.remark else ""
        self.remark, self.thoughts = None, []
        return said

    def end_turn(self, *, is_provisional: bool = False) -> Iterator[Step]:
        """Yield the words that are held as a message, since no call follows them."""
        if self.remark is not None:
            yield self.emit(replace(self.remark, is_provisional=is_provisional))
        self.remark, self.thoughts = None, []

    def note(self, key: str, text: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield a message that stands alone, such as one from the harness."""
        yield from self.end_turn()
        if text.strip():
            yield self.emit(Step(run=self.run, key=key, kind="message", at=at, text=text, raw=raw))

    def compaction(self, key: str, summary: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield the message that the history so far was replaced by a summary."""
        yield from self.note(key, f"{COMPACTED}{summary}", at, raw)

    def user_command(self, key: str, command: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield the message that the user ran a command, which is no call of the agent's."""
        yield from self.note(key, f"{USER_COMMAND}{command}", at, raw)

    def interruption(self, key: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield the message that the user stopped a reply, in the words that analyzers know."""
        yield from self.note(key, "[Request interrupted by user]", at, raw)

    def failure(self, key: str, reason: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield the message that the model's reply broke off."""
        yield from self.note(key, f"The reply failed. {reason}".strip(), at, raw)

    def prompt(self, key: str, text: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """Yield a prompt or, if the harness wrote the text, a message."""
        text = without_boilerplate(text)
        if notice := notice_in(text):
            yield from self.note(key, notice, at, raw)
        elif text:
            yield from self.end_turn()
            yield self.emit(Step(run=self.run, key=key, kind="prompt", at=at, text=text, raw=raw))

    def call(
        self,
        key: str,
        tool: str,
        arguments: Any,
        at: datetime | None,
        raw: Any,
        *,
        call_id: str = "",
        folder: str = "",
    ) -> Step:
        call = Step(
            run=self.run,
            key=key,
            kind="other",
            at=at,
            tool=tool or "unknown",
            call_id=call_id,
            said=self.take_words(),
            arguments=embedded_json(arguments),
            folder=folder,
            raw=raw,
        )
        call = self.unanswered[key] = self.translate(call)
        return self.emit(call)

    def key_of(self, call_id: str) -> str:
        """Give the key of the call that a result names. Some models reuse ids in every turn."""
        calls = reversed(self.unanswered.values())
        return next((call.key for call in calls if call.call_id == call_id), call_id)

    def translate(self, call: Step) -> Step:
        """Fill in what a call does. Input for a running command is named after that command."""
        call = translate_call(call, self.own_tools)
        if call.subject and (command := self.running.get(integer_at(call.arguments, "session_id"))):
            link = "for" if call.is_poll else "to"
            subject = f"{call.subject} {link} {one_line(command)}"
            return replace(call, subject=subject, polled_command=command if call.is_poll else "")
        return call

    def outcome_in(self, text: str, kind: Kind) -> CallOutcome:
        return read_output(text, kind, self.unwrappers)

    def result(self, key: str, text: str, at: datetime | None, raw: Any) -> Result:
        """Make a result with the outcome that its text shows, which a format may then correct."""
        call = self.unanswered.pop(key, None)
        outcome = self.outcome_in(text, call.kind if call else "other")
        if call and call.command and outcome.session is not None:
            self.running[outcome.session] = call.command
        return Result(
            run=self.run,
            key=key,
            failed=outcome.failed,
            output=outcome.output,
            exit_code=outcome.exit_code,
            at=at,
            raw=raw,
        )
