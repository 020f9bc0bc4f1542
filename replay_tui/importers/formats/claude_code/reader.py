"""Claude Code: JSON Lines, a record for each block of a message. Steps are chained in file order.

This module finds the conversation that each record belongs to, and `messages` reads what it says.
"""

from collections.abc import Iterable, Iterator

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.times import try_parse_time
from replay_tui.core.model.records import Record, Run, TitleRank
from replay_tui.importers.formats import qwen_code
from replay_tui.importers.formats.claude_code import titles
from replay_tui.importers.formats.claude_code.entry import Entry, sub_run, text_of
from replay_tui.importers.formats.claude_code.messages import Messages
from replay_tui.importers.formats.claude_code.progress import (
    PLAIN_PROGRESS,
    is_in_own_file,
    nested_record,
)
from replay_tui.importers.formats.claude_code.thread import Thread
from replay_tui.importers.formats.claude_code.tree import Tree
from replay_tui.importers.reading.fields import object_at, text_at, time_at
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

NAME = "claude-code"

_BOOKKEEPING = {"summary": "leafUuid", "file-history-snapshot": "messageId"}
_MESSAGES = ("user", "assistant")
_CONVERSATION = (*_MESSAGES, "attachment", "progress")
_TURN_ENDS = ("turn_duration", "stop_hook_summary")


def recognises(record: Json) -> bool:
    kind = text_at(record, "type")
    if qwen_code.recognises(record):
        # Its records have the same outer fields.
        return False
    if kind in _BOOKKEEPING:
        return _BOOKKEEPING[kind] in record
    if kind in _MESSAGES and "content" in object_at(record, "message"):
        return True
    return (
        bool(kind) and "sessionId" in record and ("parentUuid" in record or "operation" in record)
    )


def read(source: Source) -> Iterator[Record]:
    reader = _Reader(source)
    yield from reader.start()
    for record in source.records():
        yield from reader.take(record)
        if record.get("type") != "progress" and reader.is_at_rest():
            source.bookmark(reader.state)
    yield from reader.finish()


class _Reader:
    def __init__(self, source: Source) -> None:
        state = source.resumed or {}
        self._source = source
        self._position: int = state.get("position", -1)
        self._session: str = state.get("session", "")
        self._last_sub_agent: str = state.get("last_sub_agent", "")
        self._threads = {each["run"]: Thread.resumed(each) for each in state.get("threads", ())}
        self._busy: dict[str, Thread] = {}
        self._tree = Tree(state.get("tree"))
        self._titles = titles.Titles(state.get("titles"))
        self._messages = Messages(source, self._tree, left_behind=state.get("left_behind", ()))
        self._own_files: dict[str, frozenset[str]] = {}

    def start(self) -> Iterator[Run]:
        return (thread.facts() for thread in self._threads.values())

    def finish(self) -> Iterator[Record]:
        for thread in self._threads.values():
            yield from thread.end_turn(is_provisional=True)

    def is_at_rest(self) -> bool:
        for thread in self._busy.values():
            if not thread.is_at_rest:
                return False
        self._busy.clear()
        return not self._messages.queue

    def state(self) -> Json:
        """Save what the next records are likely to need, and the ids of what others might."""
        current = (self._session, self._last_sub_agent)
        others = (run for run in self._threads if run not in current)
        return {
            "position": self._position,
            "session": self._session,
            "last_sub_agent": self._last_sub_agent,
            "threads": [thread.state() for run, thread in self._threads.items() if run in current],
            "tree": self._tree.state(),
            "titles": self._titles.state(),
            "left_behind": sorted({*others, *self._titles.held, *self._messages.open_ids()}),
        }

    def take(self, record: Json) -> Iterator[Record]:
        self._position += 1
        kind, uuid = text_of(record, "type"), text_of(record, "uuid")
        if kind not in _CONVERSATION:
            yield from self._aside(record, kind)
            if not uuid:
                if kind not in _BOOKKEEPING:
                    warn_if_unread(self._source, record)
                return
        parent = text_of(record, "parentUuid") or text_of(record, "logicalParentUuid")
        run = self._run_of(record, parent)
        if run not in self._threads:
            folder = self._messages.folder(self._session)
            yield from self._begin(run, origin="" if run == self._session else folder.origin())
        thread = self._busy[run] = self._threads[run]
        if moved := thread.note_place(record):
            yield moved
        if kind == "assistant":
            self._tree.add_reply(uuid, run, text_of(record, "timestamp"))
        else:
            self._tree.add(uuid, parent, run)
        self._messages.stop_if_left_behind(uuid)
        if uuid in self._titles.held:
            yield from self._titles.release(uuid, thread.session)
        if kind == "progress":
            if object_at(record, "data").get("type") not in PLAIN_PROGRESS:
                yield from self._progress(record)
        elif record.get("subtype") in _TURN_ENDS:
            yield from thread.end_turn()
        else:
            yield from self._messages.take(thread, self._entry(record, record))

    def _aside(self, record: Json, kind: str) -> Iterable[Record]:
        """Read a record that stands beside the conversation."""
        if kind in titles.RANKS:
            return self._title(record, kind)
        return self._messages.queue_operation(record) if kind == "queue-operation" else ()

    def _entry(self, record: Json, envelope: Json) -> Entry:
        """Place a record. One that is nested in a progress record may rely on that for it."""
        timestamp = text_of(record, "timestamp") or text_of(envelope, "timestamp")
        key = f"{text_of(record, 'uuid') or self._position}@{timestamp}"
        is_written_out = timestamp and not timestamp.isdecimal()
        at = try_parse_time(timestamp) if is_written_out else time_at(record, "timestamp")
        folder = text_of(record, "cwd") or text_of(envelope, "cwd")
        return Entry(record, key, at, folder, record is not envelope)

    def _title(self, record: Json, kind: str) -> Iterator[Run]:
        if kind == "summary":
            owner = text_of(record, "leafUuid")
            run = self._tree.run_of(owner)
            if not owner:
                return
        else:
            run = owner = text_of(record, "sessionId") or self._session
        self._messages.stop_if_left_behind(run)
        self._titles.hold(owner, record, self._position)
        if run in self._threads:
            yield from self._titles.release(owner, self._threads[run].session)

    def _progress(self, record: Json) -> Iterator[Record]:
        nested = nested_record(record)
        if nested is None:
            warn_if_unread(self._source, record)
            return
        agent = nested.agent
        if agent not in self._own_files:
            self._own_files[agent] = self._messages.folder(self._session).calls_of(agent)
        if is_in_own_file(nested.record, self._own_files[agent]):
            return
        run = sub_run(agent, self._session)
        if run not in self._threads:
            if nested.record.get("type") != "user":
                yield Run(id=run, title=nested.brief, title_rank=TitleRank.PLACEHOLDER)
            yield from self._begin(run, origin=nested.call)
        thread = self._busy[run] = self._threads[run]
        if moved := thread.note_place(record):
            yield moved
        yield from self._messages.take(thread, self._entry(nested.record, record))

    def _run_of(self, record: Json, parent: str) -> str:
        session = text_of(record, "sessionId") or text_of(record, "session_id")
        self._session = session or self._session or content_hash(record)
        if record.get("isSidechain") is not True:
            return self._session
        self._last_sub_agent = self._side_run(record, parent)
        return self._last_sub_agent

    def _begin(self, run: str, origin: str) -> Iterator[Run]:
        self._messages.stop_if_left_behind(run, "")
        thread = self._threads[run] = Thread(run, session=self._session)
        yield thread.facts(origin)
        yield from self._titles.release(run, thread.session)
        yield from self._titles.release("", thread.session)

    def _side_run(self, record: Json, parent: str) -> str:
        """Find a sub-agent by its id or, in early versions, by the record that this one follows."""
        if agent := text_of(record, "agentId"):
            return sub_run(agent, self._session)
        run = parent and (self._tree.run_of(parent) or self._last_sub_agent)
        self._messages.stop_if_left_behind(run)
        if run and self._threads[run].is_sub_agent:
            return run
        return sub_run(content_hash(text_of(record, "uuid"))[:8], self._session)
