"""One conversation of a transcript: the session's own, or a sub-agent's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.nodes import Kind
from replay_tui.core.model.records import Record, Run, Step
from replay_tui.importers.formats.claude_code.entry import Entry, last_items, text_of
from replay_tui.importers.formats.claude_code.usage import usages_of
from replay_tui.importers.formats.claude_code.user_text import (
    harness_notice,
    shell_command,
    slash_command,
)
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.tools import translate_call

_SAVED_FIELDS = ("run", "session", "folder", "model", "branch", "last_key", "unspent_tokens")
_RESPONSES_SAVED = 8


@dataclass(kw_only=True)
class Thread(Conversation):
    session: str
    folder: str = ""
    model: str = ""
    branch: str = ""
    slash_command: Step | None = None
    """It is a prompt only if the agent answers: `/exit` and `/model` are not."""
    last_usage: object = None

    @property
    def is_sub_agent(self) -> bool:
        return self.run != self.session

    @property
    def is_at_rest(self) -> bool:
        return not (self.unanswered or self.remark or self.thoughts or self.slash_command)

    def state(self) -> Json:
        recent = last_items(self.tokens_by_response, _RESPONSES_SAVED)
        fields = {name: getattr(self, name) for name in _SAVED_FIELDS}
        return fields | {"tokens_by_response": recent}

    @classmethod
    def resumed(cls, state: Json) -> "Thread":
        fields: Json = state | {"tokens_by_response": dict(state["tokens_by_response"])}
        return cls(**fields)

    def facts(self, origin: str = "") -> Run:
        return Run(
            id=self.run,
            parent=self.session if self.is_sub_agent else "",
            origin=origin,
            model=self.model,
            folder=self.folder,
            branch=self.branch,
        )

    def note_place(self, record: Json) -> Run | None:
        """Give the run's facts again if a record has its first folder, or another branch."""
        if self.folder and record.get("gitBranch") == self.branch:
            return None
        folder, branch = self.folder or text_of(record, "cwd"), text_of(record, "gitBranch")
        # `HEAD` stands for no branch at all.
        branch = self.branch if branch in ("", "HEAD") else branch
        if folder == self.folder and branch == self.branch:
            return None
        self.folder, self.branch = folder, branch
        return self.facts()

    def respond(self, entry: Entry, message: Json) -> Iterator[Record]:
        """Take what an assistant's record tells apart from its content."""
        if self.slash_command:
            yield self.emit(self.slash_command)
            self.slash_command = None
        if not self.model and (model := text_of(message, "model")) and not model.startswith("<"):
            self.model = model
            yield self.facts()
        # Each block of a response is a record of its own, and repeats the usage so far.
        response_id = text_of(message, "id")
        key = response_id or entry.key
        if (key, message.get("usage")) != self.last_usage:
            self.last_usage = key, message.get("usage")
            for suffix, model, usage in usages_of(message):
                own_id = response_id and response_id + suffix
                yield self.spend(key + suffix, usage, entry.at, model=model, response_id=own_id)

    def use_tool(self, entry: Entry, block: Json, index: int) -> Step:
        call_id = text_of(block, "id")
        # The provider's own tools run inside a reply, which goes on after them as one message.
        said = self.take_words() if block["type"] == "tool_use" else ""
        call = Step(
            run=self.run,
            key=call_id or f"{entry.key}#{index}",
            kind="other",
            at=entry.at,
            tool=text_of(block, "name") or "unknown",
            call_id=call_id,
            said=said,
            arguments=block.get("input"),
            folder=entry.folder,
            is_abridged=entry.is_abridged,
            raw=entry.record,
        )
        call = self.unanswered[call_id] = self.emit(translate_call(call))
        return call

    def step_for(self, entry: Entry, text: str, sender: Json) -> Step:
        """Make the prompt, or the message, that a text in the user's name stands for."""
        notice = harness_notice(text, sender)
        is_brief = self.is_sub_agent and not self.last_key and "isCompactSummary" not in sender
        kind: Kind = "message" if (notice and not is_brief) or shell_command(text) else "prompt"
        # A brief stays as it was given, since its words tie the sub-agent to its call.
        if not (notice and is_brief):
            text = notice or shell_command(text) or slash_command(text) or text
        return Step(
            run=self.run, key=entry.key, kind=kind, at=entry.at, text=text, raw=entry.record
        )

    def interject(self, entry: Entry, text: str, sender: Json) -> Iterator[Step]:
        """Take a text that came in mid-turn. Words that wait still belong to the next call."""
        if text and sender.get("isMeta") is not True:
            step = self.step_for(entry, text, sender)
            is_typed = sender.get("commandMode", "prompt") == "prompt"
            yield self.emit(step if is_typed else replace(step, kind="message"))
