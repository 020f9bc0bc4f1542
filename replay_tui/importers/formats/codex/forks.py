"""Telling a forked rollout's own records from the copy of its parent's that comes before them.

No record marks the end of the copy, so it is found from ordinals, turn ids and pauses.
"""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from replay_tui.core.base.jsontext import Json, content_hash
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
    announces_copy: bool = False
    base: str = ""
    """What holds the history before this file, where the file refers to it and does not copy it."""
    base_end: int | None = None
    """The ordinal at which that history is cut off."""
    written_at: datetime | None = None

    @classmethod
    def of(cls, meta: Json, written_at: datetime | None) -> "Session":
        spawner = text_at(meta, "source", "subagent", "thread_spawn", "parent_thread_id")
        spawner = spawner or text_at(meta, "parent_thread_id")
        origin, base = text_at(meta, "forked_from_id"), text_at(meta, "history_base", "thread_id")
        first_ordinal = integer_at(meta, "subagent_history_start_ordinal")
        return cls(
            id=first_text(meta, "id", "session_id") or content_hash(meta),
            folder=text_at(meta, "cwd"),
            parent=origin or spawner,
            is_sub_agent=bool(spawner),
            started_at=_time_in(text_at(meta, "id")) or time_at(meta, "timestamp"),
            first_ordinal=first_ordinal,
            branch=text_at(meta, "git", "branch"),
            commit=text_at(meta, "git", "commit_hash"),
            announces_copy=bool(origin or (spawner and first_ordinal)) and not base,
            base=base,
            base_end=integer_at(meta, "history_base", "end_ordinal_exclusive"),
            written_at=written_at,
        )


class Lineage:
    """Says for each record whether it is the file's own, or copied from an ancestor."""

    def __init__(self, own: Session | None = None) -> None:
        # The file's own session, then each ancestor whose copied records have yet to end.
        self._sessions = [own] if own else []
        self._expects_parent = False
        self._may_copy = False
        """Whether a copy that the header did not announce may still begin."""
        self._last_written: datetime | None = None
        self.turn_started: datetime | None = None

    @property
    def is_copying(self) -> bool:
        return len(self._sessions) > 1

    def has_settled_on(self, session: str) -> bool:
        """Tell whether every record up to another header will be this session's."""
        return [known.id for known in self._sessions] == [session] and not self._may_copy

    def add(self, meta: Json, written_at: datetime | None) -> None:
        session = Session.of(meta, written_at)
        if self._may_copy and session.id == self._sessions[0].parent:
            self._sessions.append(session)
        elif self._expects_parent and session.id == self._sessions[-1].id:
            self._sessions[-1] = session
        elif any(session.id == known.id for known in self._sessions):
            return
        else:
            self._sessions, self._last_written, self.turn_started = [session], None, None
        self._expects_parent = session.announces_copy
        if self._expects_parent:
            self._sessions.append(Session(session.parent, session.folder))
        self._may_copy = bool(session.parent and not session.base and not self.is_copying)

    def owner_of(self, record: Json) -> Session:
        """Give the session that a record belongs to. Pass all but the `session_meta`s, in order."""
        if not self._sessions:
            self._sessions.append(Session(content_hash(record)))
        self._expects_parent = False
        if record.get("type") == "turn_context" or "_started" in text_at(record, "payload", "type"):
            self.turn_started = _time_in(text_at(record, "payload", "turn_id")) or self.turn_started
        if self._may_copy:
            self._look_for_copy(record)
        while self.is_copying and self._has_begun(self._sessions[-2], record):
            self._sessions.pop()
        self._last_written = time_at(record, "timestamp") or self._last_written
        return self._sessions[-1]

    def time_of(self, record: Json) -> datetime | None:
        """Give a record's time, or None for a copy that is stamped with the time of copying."""
        is_true = not self.is_copying or self._predates_file(record)
        return time_at(record, "timestamp") if is_true else None

    def _predates_file(self, record: Json) -> bool:
        written, started = time_at(record, "timestamp"), self._sessions[0].started_at
        return bool(written and started and started - written > _PAUSE)

    def _look_for_copy(self, record: Json) -> None:
        """Find a sub-agent's copy by what it begins with, which is older than the sub-agent."""
        own = self._sessions[0]
        if self.turn_started and own.started_at:
            is_copy = self.turn_started < own.started_at
        else:
            is_copy = self._predates_file(record)
        if is_copy:
            self._sessions.append(Session(own.parent, own.folder))
        has_begun = self.turn_started or text_at(record, "payload", "type").endswith("_call")
        self._may_copy = not (is_copy or has_begun)

    def _has_begun(self, heir: Session, record: Json) -> bool:
        ordinal = integer_at(record, "ordinal")
        boundary = heir.first_ordinal if heir is self._sessions[0] else None
        if boundary and ordinal is not None and ordinal >= boundary:
            return True
        # The turn comes before the boundary, which a migration may have put at the file's end.
        if self.turn_started and heir.started_at:
            return self.turn_started >= heir.started_at
        if (boundary and ordinal is not None) or self._predates_file(record):
            return False
        written, before = time_at(record, "timestamp"), self._last_written
        before = before or self._sessions[0].started_at
        return bool(written and before and written - before > _PAUSE)


def _time_in(uuid: str) -> datetime | None:
    """Give the time at which a version 7 UUID was made, with which it begins."""
    match = _TIME_ORDERED_UUID.match(uuid)
    return time_at(int(match[1] + match[2], 16)) if match else None
