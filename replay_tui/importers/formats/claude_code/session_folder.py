"""The folder beside a session's transcript, with its long outputs and its sub-agents' files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base import limits

_PLAIN_NAME = re.compile(r"\w[\w.@-]{0,200}")
_ANSWERED_CALL = re.compile(rb'"tool_use_id": ?"([\w-]+)"')
_STARTING_CALL = re.compile(rb'"toolUseId":\s*"([\w-]+)"')
_OMISSION = b"\n[The middle of this output was left out.]\n"


class SessionFolder:
    """Opens only files that are inside the folder, whatever path a record names."""

    def __init__(self, transcript: Path, session: str) -> None:
        self._transcript = transcript = transcript.absolute()
        above = [folder for folder in transcript.parents[:3] if folder.name == "subagents"]
        if above:
            self._folder = above[0].parent
        elif transcript.name.startswith("agent-") and _PLAIN_NAME.fullmatch(session):
            self._folder = transcript.with_name(session)
        else:
            self._folder = transcript.parent / (transcript.name.partition(".")[0] or "_")

    def origin(self) -> str:
        """Name what started the sub-agent that wrote the transcript: a call, or a workflow."""
        folder = self._transcript.parent
        description = folder / f"{self._transcript.name.partition('.')[0]}.meta.json"
        with suppress(OSError):
            if description.is_file() and (call := _STARTING_CALL.search(_both_ends(description))):
                return call[1].decode()
        return folder.name if folder.parent.name == "workflows" else ""

    def saved_output(self, recorded_path: str) -> str:
        """Read the output that was saved under this path's last name, or give nothing."""
        try:
            path = self._file("tool-results", re.split(r"[/\\]", recorded_path)[-1])
            return _both_ends(path).decode(errors="replace") if path else ""
        except OSError:
            return ""

    def calls_of(self, agent: str) -> frozenset[str]:
        """Give the calls that a sub-agent's own file holds with a result, if it has a file."""
        try:
            path = self._file("subagents", f"agent-{agent}.jsonl")
            if path is None:
                return frozenset()
            with path.open("rb") as file:
                lines = iter(lambda: file.readline(limits.RECORD_BYTES), b"")
                whole = (line for line in lines if line.endswith(b"\n"))
                return frozenset(c.decode() for line in whole for c in _ANSWERED_CALL.findall(line))
        except OSError:
            return frozenset()

    def _file(self, folder: str, name: str) -> Path | None:
        path = self._folder / folder / name
        if not _PLAIN_NAME.fullmatch(name) or not path.is_file():
            return None
        # A link must not lead out of the folder, nor may the folder itself be one.
        inside = self._folder.parent.resolve() / self._folder.name
        return path if path.resolve().is_relative_to(inside) else None


def _both_ends(path: Path) -> bytes:
    """Read a file whole if a body can hold it. If not, keep its end too, where failures stand."""
    with path.open("rb") as file:
        if path.stat().st_size <= limits.BODY_BYTES:
            return file.read(limits.BODY_BYTES)
        part = limits.BODY_BYTES // 4
        head = file.read(part)
        file.seek(-part, os.SEEK_END)
        return head + _OMISSION + file.read(part)
