"""Turning what the user, the agent and the harness say into steps and results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record, Result, Step
from replay_tui.importers.formats.claude_code import background
from replay_tui.importers.formats.claude_code.entry import Entry, text_of
from replay_tui.importers.formats.claude_code.prompt_queue import PromptQueue
from replay_tui.importers.formats.claude_code.results import result_of
from replay_tui.importers.formats.claude_code.session_folder import SessionFolder
from replay_tui.importers.formats.claude_code.thread import Thread
from replay_tui.importers.formats.claude_code.tree import Tree
from replay_tui.importers.formats.claude_code.user_text import (
    is_notification,
    shell_command,
    slash_command,
    typed_text,
)
from replay_tui.importers.reading.bookmarks import CannotResume
from replay_tui.importers.reading.fields import blocks_of, first_text, object_at, time_at
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_RESULT = "tool_result"
_TASK_TOOLS = (*background.POLLING_TOOLS, *background.STOPPING_TOOLS)


class Messages:
    """Reads the messages of all of a file's threads, since a result may arrive in another."""

    def __init__(self, source: Source, tree: Tree, left_behind: Iterable[str]) -> None:
        """`left_behind` names what was still open at the bookmark, and was not saved with it."""
        self._source, self._tree = source, tree
        self._left_behind = frozenset(left_behind)
        self.queue = PromptQueue()
        self._tasks = background.BackgroundTasks()
        self._callers: dict[str, Thread] = {}
        self._results_without_call: set[str] = set()
        self._folders: dict[str, SessionFolder] = {}

    def open_ids(self) -> list[str]:
        """List the ids that a later record may yet refer to."""
        return [*self._left_behind, *self._tasks.ids(), *self._results_without_call]

    def stop_if_left_behind(self, *ids: str) -> None:
        """Give up resuming if one of these ids names something from before the bookmark."""
        if self._left_behind and not self._left_behind.isdisjoint(ids):
            raise CannotResume

    def folder(self, session: str) -> SessionFolder:
        if session not in self._folders:
            self._folders[session] = SessionFolder(self._source.path, session)
        return self._folders[session]

    def take(self, thread: Thread, entry: Entry) -> Iterable[Record]:
        record = entry.record
        kind, message = record.get("type"), record.get("message")
        if kind in ("user", "assistant"):
            if isinstance(message, dict) and isinstance(message.get("content"), (str, list)):
                read = self._user if kind == "user" else self._assistant
                return read(thread, entry, message)
            self._source.warn("A record was skipped: its message has no content.")
        elif (attachment := object_at(record, "attachment")).get("type") == "queued_command":
            return self._queued_command(thread, entry, attachment)
        elif ending := background.reported_ending(attachment or record):
            return self._ended(ending, entry)
        else:
            warn_if_unread(self._source, record)
        return ()

    def queue_operation(self, record: Json) -> Iterator[Result]:
        text = typed_text(blocks_of(record.get("content")))
        self.queue.take(record, text)
        # In older versions, a notification that comes in mid-turn has no other record.
        return self._notified(text, Entry(record, "", time_at(record, "timestamp")))

    def _assistant(self, thread: Thread, entry: Entry, message: Json) -> Iterator[Record]:
        if self.queue:
            yield from self._handed_over(thread, entry)
        yield from thread.respond(entry, message)
        for index, block in enumerate(blocks_of(message["content"])):
            kind = text_of(block, "type")
            if kind in _CALLS:
                yield self._call(thread, entry, block, index)
            elif kind.endswith(_RESULT):
                yield from self._result(thread, entry, block, {})
            elif "thinking" in block:
                thread.think(text_of(block, "thinking"))
            elif "text" not in block:
                warn_if_unread(self._source, block)
            elif (text := text_of(block, "text").strip()) != "No response requested.":
                thread.say(entry.key, text, entry.at, entry.record)
        if thread.remark and message.get("stop_reason") == "end_turn":
            yield from thread.end_turn()

    def _call(self, thread: Thread, entry: Entry, block: Json, index: int) -> Step:
        call = thread.use_tool(entry, block, index)
        self.stop_if_left_behind(call.key)
        if call.call_id in self._callers or call.call_id in self._results_without_call:
            # It was written twice, or after its result, so no other result need come.
            del thread.unanswered[call.call_id]
        self._callers[call.call_id] = thread
        return call

    def _result(self, thread: Thread, entry: Entry, block: Json, facts: Json) -> Iterator[Result]:
        call_id = text_of(block, "tool_use_id")
        if call_id not in self._callers:
            if self._source.resumed is not None:
                raise CannotResume
            self._results_without_call.add(call_id)
        caller = self._callers.get(call_id, thread)
        call = caller.unanswered.pop(call_id, None)
        result = result_of(block, facts, entry, caller, self.folder(caller.session))
        yield result
        if result.is_running:
            self._tasks.start(background.started_task(result.output, facts), result)
        elif call and call.tool in _TASK_TOOLS and not result.failed:
            task = first_text(call.arguments, "task_id", "bash_id", "shell_id", "agentId")
            yield from self._ended(background.polled_ending(call.tool, task, result.output), entry)

    def _user(self, thread: Thread, entry: Entry, message: Json) -> Iterator[Record]:
        record, blocks = entry.record, blocks_of(message["content"])
        results = [block for block in blocks if _is_result(block)]
        facts = object_at(record, "toolUseResult") if len(results) == 1 else {}
        for block in results:
            yield from self._result(thread, entry, block, facts)
        if len(results) == len(blocks):
            return
        text = typed_text([block for block in blocks if not _is_result(block)])
        yield from self._notified(text, entry)
        if results:
            yield from thread.interject(entry, text, record)
        elif text and record.get("isMeta") is not True:
            yield from self._new_turn(thread, entry, text)
        elif text_of(message, "content").startswith("<local-command-std"):
            thread.slash_command = None

    def _new_turn(self, thread: Thread, entry: Entry, text: str) -> Iterator[Step]:
        yield from thread.end_turn()
        thread.slash_command = None
        if self.queue and not thread.is_sub_agent:
            self.queue.note_recorded(text)
            yield from self._handed_over(thread, entry)
        step = thread.step_for(entry, text, entry.record)
        if step.kind == "prompt":
            # Calls that still have no result were abandoned.
            thread.unanswered.clear()
            if not thread.is_sub_agent:
                self.queue.start_turn(entry.at)
        if entry.is_abridged or not (step.kind == "prompt" or shell_command(text)):
            yield thread.emit(step)
            return
        uuid = text_of(entry.record, "uuid")
        step = replace(step, after=self._tree.rewound_to(uuid))
        if slash_command(text):
            thread.slash_command = step
            return
        self._tree.add_prompt(uuid, step.key, text_of(entry.record, "timestamp"), thread.last_key)
        yield thread.emit(step)

    def _queued_command(self, thread: Thread, entry: Entry, attachment: Json) -> Iterator[Record]:
        text = typed_text(blocks_of(attachment.get("prompt")))
        self.queue.note_recorded(text)
        yield from self._notified(text, entry)
        yield from thread.interject(entry, text, attachment)

    def _handed_over(self, thread: Thread, entry: Entry) -> Iterator[Step]:
        if not thread.is_sub_agent:
            for prompt in self.queue.handed_over(by=entry.at):
                yield from thread.interject(prompt.entry, prompt.text, {})

    def _notified(self, text: str, entry: Entry) -> Iterator[Result]:
        if is_notification(text):
            for ending in background.notified_endings(text):
                yield from self._ended(ending, entry)

    def _ended(self, ending: background.Ending, entry: Entry) -> Iterator[Result]:
        self.stop_if_left_behind(*filter(None, (ending.task, ending.call)))
        return self._tasks.end(ending, entry)


def _is_result(block: Json) -> bool:
    return text_of(block, "type").endswith(_RESULT)
