"""Codex: a rollout of `{timestamp, type, payload}` lines, or in early versions of bare items."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record, Run, TitleRank
from replay_tui.importers.formats.codex.forks import Lineage, Session
from replay_tui.importers.formats.codex.home import earlier_rollouts, name_of
from replay_tui.importers.formats.codex.keys import Keys
from replay_tui.importers.formats.codex.line import Line
from replay_tui.importers.formats.codex.thread import Thread
from replay_tui.importers.reading.bookmarks import CannotResume
from replay_tui.importers.reading.fields import integer_at, object_at, objects_at, text_at, time_at
from replay_tui.importers.reading.source import Source

NAME = "codex"

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_HEADER_FIELDS = {"id", "timestamp", "instructions", "git", "cwd", "model", "user", "version"}
_TURN_STARTS = ("task_started", "turn_started")


def recognises(record: Json) -> bool:
    if record.get("type") in _WRAPPERS and isinstance(record.get("payload"), dict):
        return "timestamp" in record
    return record == {"record_type": "state"} or _is_header(record.get("session", record))


def read(source: Source) -> Iterator[Record]:
    reader = _Reader(source)
    for record in source.records():
        if "session" in record and "items" in record:
            for item in (object_at(record, "session"), *objects_at(record, "items")):
                yield from reader.take(item)
        else:
            yield from reader.take(record)
        if reader.is_at_rest:
            source.bookmark(reader.to_json)
    if reader.thread:
        yield from reader.thread.close()
        if name := name_of(run := reader.thread.talk.run, source.path):
            yield Run(id=run, title=name, title_rank=TitleRank.CHOSEN_BY_USER)


def is_fork(source: Source) -> bool:
    # Reading it as a transcript will report a file that has gone.
    with suppress(OSError):
        first = next(replace(source, warnings=[]).records(), {})
        return bool(text_at(first, "payload", "forked_from_id"))
    return False


def _is_header(record: object) -> bool:
    """Say whether this is the first line of an early rollout, whose lines have no wrapper."""
    is_dated = bool(text_at(record, "id") and text_at(record, "timestamp"))
    return is_dated and {"instructions"} <= object_at(record).keys() <= _HEADER_FIELDS


class _Reader:
    """Hands each record to the thread that it belongs to: the file's own, or one that it copies."""

    def __init__(self, source: Source, *, reads_other_files: bool = True) -> None:
        self._source, self._reads_other_files = source, reads_other_files
        self._lineage = Lineage()
        self.thread: Thread | None = None
        if source.resumed:
            self.thread = Thread.from_json(source.resumed, source)
            self._lineage = Lineage(Session(self.thread.talk.run))

    @property
    def is_at_rest(self) -> bool:
        thread = self.thread
        return bool(thread and thread.is_at_rest and self._lineage.has_settled_on(thread.talk.run))

    def to_json(self) -> Json:
        return self.thread.to_json() if self.thread else {}

    def take(self, record: Json) -> Iterator[Record]:
        kind, payload = text_at(record, "type"), object_at(record, "payload")
        if "payload" not in record and kind not in _WRAPPERS:
            is_header = not kind and "id" in record
            kind, payload = "session_meta" if is_header else "response_item", record
        if kind in _WRAPPERS and not payload:
            self._source.warn("A record was skipped: it has no payload.")
            return
        if kind == "session_meta":
            if self.thread and self._source.resumed and payload.get("id") != self.thread.talk.run:
                raise CannotResume
            self._lineage.add(payload, time_at(record, "timestamp"))
            return
        session = self._lineage.owner_of(record)
        if self.thread is None or session.id != self.thread.talk.run:
            yield from self.thread.close() if self.thread else ()
            self.thread = self._enter(session)
        if payload.get("type") in _TURN_STARTS:
            self.thread.turn_started = self._lineage.turn_started or self.thread.turn_started
        line = Line(record, self._lineage.time_of(record), self._lineage.is_copying)
        self.thread.take(kind, payload, line)
        yield from self.thread.release()

    def _enter(self, session: Session) -> Thread:
        run = Run(
            id=session.id,
            folder=session.folder,
            parent=session.parent,
            branch=session.branch,
            commit=session.commit,
            is_fork=True if session.parent and not session.is_sub_agent else None,
        )
        keys = Keys(part=str(session.written_at) if session.base else "")
        if self.thread and session.parent == self.thread.talk.run:
            copy = self.thread.talk
            spawns = [key for key, call in copy.unanswered.items() if call.kind == "agent"]
            if run.is_fork:
                run = replace(run, forked_after=copy.last_key)
            elif len(spawns) == 1:
                run = replace(run, started_by=spawns[0])
            if not session.announces_copy:
                # Release 0.1.0 counted such a copy as the sub-agent's own, and its keys stay.
                keys.counts = self.thread.keys.counts
        follows = ""
        if session.base and self._reads_other_files:
            run, follows = self._join_to_base(session, run, keys)
        thread = Thread(run, self._source, keys, session.started_at)
        thread.talk.rewound_to = follows
        return thread

    def _join_to_base(self, session: Session, run: Run, keys: Keys) -> tuple[Run, str]:
        """Read the history that a file only refers to: its thread's beginning, or its parent's.

        Give the run, and the key of the run's own step after which the file goes on, if any.
        """
        path, last_key = self._source.path, ""
        own_parts = earlier_rollouts(session.id, path, session.written_at)
        for part in own_parts:
            found, part_keys = _read_part(part, session.base_end)
            last_key = found or last_key
            keys.earlier |= part_keys.counts
        if not own_parts and (session.base == session.id or not session.parent):
            self._source.warn(
                "The file that holds this thread's beginning was not found, so a prompt or an"
                " answer that repeats one of its own may be taken for that."
            )
        elif not own_parts and run.is_fork:
            for part in earlier_rollouts(session.parent, path, session.written_at):
                run = replace(
                    run, forked_after=_read_part(part, session.base_end)[0] or run.forked_after
                )
        return run, last_key


def _read_part(path: Path, end: int | None) -> tuple[str, Keys]:
    """Give the key of a rollout's last step before the ordinal `end`, and all its keys."""
    source, last_key = Source([path]), ""
    reader = _Reader(source, reads_other_files=False)
    with suppress(OSError):
        for record in source.records():
            deque(reader.take(record), maxlen=0)
            if reader.thread and (end is None or (integer_at(record, "ordinal") or 0) < end):
                last_key = reader.thread.talk.last_key
    return last_key, reader.thread.keys if reader.thread else Keys()
