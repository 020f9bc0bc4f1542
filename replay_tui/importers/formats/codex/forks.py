"""Telling a forked rollout's own records from the copy of its parent's, which no line ends."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from replay_tui.core.base.jsontext import Json, digest
from replay_tui.importers.reading.fields import first_text, integer_at, text_at, time_at

_TIME_ORDERED_UUID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
# The copy is written in one go, so a pause ends it.
_PAUSE = timedelta(seconds=1)


@dataclass(frozen=True)
class Session:
    id: str
    folder: str = ""
    parent: str = ""
    is_sub_agent: bool = False
    started_at: datetime | None = None
    first_ordinal: int | None = None
    branch: str = ""
    commit: str = ""


class Lineage:
    def __init__(self) -> None:
        # The file's own session, then each ancestor whose copied records have yet to end.
        self._sessions: list[Session] = []
        self._expects_parent = False
        self._last_written: datetime | None = None
        self.turn_started: datetime | None = None

    @property
    def is_copying(self) -> bool:
        return len(self._sessions) > 1

    def add(self, meta: Json) -> None:
        spawner = text_at(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
        spawner = spawner or text_at(meta, "parent_thread_id")
        session = Session(
            id=first_text(meta, "id", "session_id") or digest(meta),
            folder=text_at(meta, "cwd"),
            parent=text_at(meta, "forked_from_id") or spawner,
            is_sub_agent=bool(spawner),
            started_at=_time_in(text_at(meta, "id")) or time_at(meta, "timestamp"),
            first_ordinal=integer_at(meta, "subagent_history_start_ordinal"),
            branch=text_at(meta, "git", "branch"),
            commit=text_at(meta, "git", "commit_hash"),
        )
        if self._expects_parent and session.id == self._sessions[-1].id:
            self._sessions[-1] = session
        elif any(session.id == known.id for known in self._sessions):
            return
        else:
            self._sessions, self._last_written, self.turn_started = [session], None, None
        has_copy = text_at(meta, "forked_from_id") or session.first_ordinal
        self._expects_parent = bool(has_copy and session.parent)
        if self._expects_parent:
            self._sessions.append(Session(session.parent, session.folder))

    def owner_of(self, record: Json) -> Session:
        """Give the session that a record belongs to. Pass all but the `session_meta`s, in order."""
        if not self._sessions:
            self._sessions.append(Session(digest(record)))
        self._expects_parent = False
        if record.get("type") == "turn_context" or "_started" in text_at(record, "payload", "type"):
            self.turn_started = _time_in(text_at(record, "payload", "turn_id")) or self.turn_started
        while self.is_copying and self._has_begun(self._sessions[-2], record):
            self._sessions.pop()
        self._last_written = time_at(record, "timestamp") or self._last_written
        return self._sessions[-1]

    def _has_begun(self, heir: Session, record: Json) -> bool:
        ordinal = integer_at(record, "ordinal")
        if heir is self._sessions[0] and heir.first_ordinal and ordinal is not None:
            return ordinal >= heir.first_ordinal
        if self.turn_started and heir.started_at:
            return self.turn_started >= heir.started_at
        written, before = time_at(record, "timestamp"), self._last_written
        before = before or self._sessions[0].started_at
        return bool(written and before and written - before > _PAUSE)


def _time_in(uuid: str) -> datetime | None:
    """Give the time at which a version 7 UUID was made, with which it begins."""
    match = _TIME_ORDERED_UUID.match(uuid)
    return time_at(int(match[1] + match[2], 16)) if match else None
