"""One run's steps in the making: what every format does between reading and yielding."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from replay_tui.core.base.text import one_line
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.reading.fields import embedded_json, integer_at
from replay_tui.importers.reading.outputs import read_output
from replay_tui.importers.reading.prompts import notice_in, without_boilerplate
from replay_tui.importers.reading.tools import translate_call


@dataclass
class Conversation:
    """Words wait here, because what the agent says before a call belongs to that call."""

    run: str
    last_key: str = ""
    rewound_to: str = ""
    """The key of the step that the next one follows, if that is not the last."""
    thoughts: list[str] = field(default_factory=list)
    remark: Step | None = None
    unspent_tokens: int = 0
    unanswered: dict[str, Step] = field(default_factory=dict)
    running: dict[int | None, str] = field(default_factory=dict)
    """The command lines that outlasted their calls, by session number."""

    def emit(self, step: Step) -> Step:
        step = replace(step, tokens=self.unspent_tokens, after=step.after or self.rewound_to)
        self.last_key, self.rewound_to, self.unspent_tokens = step.key, "", 0
        return step

    def think(self, text: str) -> None:
        if text.strip():
            self.thoughts.append(text.strip())

    def say(self, key: str, text: str, at: datetime | None, raw: Any) -> None:
        if text.strip():
            remark = self.remark or Step(run=self.run, key=key, kind="message", at=at, raw=raw)
            self.remark = replace(remark, text=f"{remark.text}\n\n{text}".strip())

    def take_words(self) -> str:
        said = "\n\n".join([*self.thoughts, self.remark.text if self.remark else ""])
        self.remark, self.thoughts = None, []
        return said

    def end_turn(self, *, is_provisional: bool = False) -> Iterator[Step]:
        if self.remark is not None:
            yield self.emit(replace(self.remark, is_provisional=is_provisional))
        self.remark, self.thoughts = None, []

    def note(self, key: str, text: str, at: datetime | None, raw: Any) -> Iterator[Step]:
        """A message that stands alone, such as one from the harness."""
        yield from self.end_turn()
        if text.strip():
            yield self.emit(Step(run=self.run, key=key, kind="message", at=at, text=text, raw=raw))

    def prompt(self, key: str, text: str, at: datetime | None, raw: Any) -> Iterator[Step]:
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
        call = translate_call(call)
        if call.subject and (command := self.running.get(integer_at(call.arguments, "session_id"))):
            link = "for" if call.is_poll else "to"
            call = replace(call, subject=f"{call.subject} {link} {command}")
        self.unanswered[key] = call
        return self.emit(call)

    def result(self, key: str, text: str, at: datetime | None, raw: Any) -> Result:
        """With the outcome that the text shows. A format that has fields for it corrects that."""
        call = self.unanswered.pop(key, None)
        outcome = read_output(text, call.kind if call else "other")
        if call and call.command and outcome.session is not None:
            self.running[outcome.session] = one_line(call.command)
        return Result(
            run=self.run,
            key=key,
            failed=outcome.failed,
            output=outcome.output,
            exit_code=outcome.exit_code,
            at=at,
            raw=raw,
        )
