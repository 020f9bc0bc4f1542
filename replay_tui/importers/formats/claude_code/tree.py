"""The tree that records form by `uuid` and `parentUuid`, in which a rewind shows.

Most of its forks are only parallel calls or progress records. A rewind is a second prompt that
follows the same words or call.
"""

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.claude_code.entry import last_items
from replay_tui.importers.reading.bookmarks import CannotResume

_RECORDS_SAVED = 16


class Tree:
    def __init__(self, state: Json | None) -> None:
        self._is_partial = state is not None
        state = state or {"anchors": {}, "runs": {}, "prompted_after": {}, "prompted_at": ""}
        # For each record, the nearest one at or above it in which someone spoke or acted.
        # None stands for one from before the bookmark that was not saved.
        self._anchors: dict[str, str | None] = dict(state["anchors"])
        self._runs: dict[str, str] = dict(state["runs"])
        # For each anchor that a prompt has followed, the key of the step before that prompt.
        self._prompted_after: dict[str, str] = dict(state["prompted_after"])
        self._prompted_at: str = state["prompted_at"]
        self._saved_prompt_at = self._prompted_at

    def state(self) -> Json:
        anchors = last_items(self._anchors, _RECORDS_SAVED)
        prompted = self._prompted_after
        return {
            "anchors": anchors,
            "runs": {uuid: self._runs[uuid] for uuid in anchors},
            "prompted_after": {key: prompted[key] for key in anchors.values() if key in prompted},
            "prompted_at": self._prompted_at,
        }

    def add(self, uuid: str, parent: str, run: str) -> None:
        self._runs[uuid] = run
        self._anchors[uuid] = self._anchors.get(parent, None if parent and self._is_partial else "")

    def add_reply(self, uuid: str, run: str, timestamp: str) -> None:
        if timestamp < self._saved_prompt_at:
            # An earlier record is written again, and a prompt may have followed it.
            raise CannotResume
        self._runs[uuid], self._anchors[uuid] = run, uuid

    def add_prompt(self, uuid: str, key: str, timestamp: str, last_key: str) -> None:
        if anchor := self._anchors[uuid]:
            self._prompted_after.setdefault(anchor, last_key)
        self._anchors[uuid] = key
        self._prompted_at = max(self._prompted_at, timestamp)

    def rewound_to(self, uuid: str) -> str:
        """Give the key of the step that a prompt follows, if another prompt followed it before."""
        anchor = self._anchors[uuid]
        if anchor is None:
            raise CannotResume
        return self._prompted_after.get(anchor, "")

    def run_of(self, uuid: str) -> str:
        """Give the run that a record belongs to, or nothing if it has not been read."""
        if uuid and self._is_partial and uuid not in self._runs:
            raise CannotResume
        return self._runs.get(uuid, "") if uuid else ""
