"""Scripting an agent's transcript. Reads and edits really happen, to files held in memory."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from replay_tui.api.text import Json, content_hash, format_time, split_lines

FOLDER = "/home/dev/shop"
RESPONSE_SECONDS = 9
COMMAND_SECONDS = 1.8
_SYSTEM_PROMPT_TOKENS = 18_000
_TOKENS_OF_A_TURN = 1_400


class Script:
    """What the transcripts of all agents have: records, a clock, and a prompt cache that grows."""

    def __init__(self, run_id: str, start: datetime, files: dict[str, str]) -> None:
        self.id = run_id
        self.records: list[Json] = []
        self.files = files
        self._time = start
        self._cached_tokens = 0

    def transcript(self) -> str:
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def bash(self, command: str, output: str = "", code: int = 0, why: str = "") -> None:
        raise NotImplementedError

    @property
    def next_command_time(self) -> datetime:
        """Give a whole second that lies between the next command's call and its result."""
        return (self._time + timedelta(seconds=RESPONSE_SECONDS + 1)).replace(microsecond=0)

    def _use_cache(self) -> tuple[int, int]:
        """Give the tokens that the next response reads from the cache, and those that it adds."""
        read = self._cached_tokens
        added = _TOKENS_OF_A_TURN if read else _SYSTEM_PROMPT_TOKENS
        self._cached_tokens += added
        return read, added


class ScriptedRun(Script):
    """A session of Claude Code. With no `model`, its responses use no cache and have no price."""

    def __init__(
        self,
        name: str,
        start: datetime,
        files: dict[str, str],
        *,
        model: str = "",
        branch: str = "",
    ) -> None:
        super().__init__(content_hash("session", name), start, files)
        self.last_uuid: str | None = None
        self._model = model
        self._branch_fields = {"gitBranch": branch} if branch else {}
        self._agent_fields: Json = {}
        self._seen_files: set[str] = set()

    def title(self, title: str) -> None:
        self.records.append({"type": "custom-title", "customTitle": title, "sessionId": self.id})

    def prompt(self, text: str) -> None:
        self._record("user", text, seconds=45)

    def say(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}])

    def read(self, path: str, why: str = "") -> None:
        call = self.call("Read", {"file_path": f"{FOLDER}/{path}"}, why)
        if path not in self.files:
            self._refuse(call, "File does not exist.")
            return
        self._seen_files.add(path)
        lines = enumerate(split_lines(self.files[path]), start=1)
        self.result(call, "\n".join(f"{number:6}→{line}" for number, line in lines))

    def grep(self, word: str, why: str = "") -> None:
        call = self.call("Grep", {"pattern": word, "output_mode": "content"}, why)
        hits = [
            f"{path}:{number}:{line}"
            for path, content in self.files.items()
            for number, line in enumerate(split_lines(content), start=1)
            if word in line
        ]
        self.result(call, "\n".join(hits) or "No matches found")

    def edit(self, path: str, old: str, new: str, why: str = "") -> None:
        whole_path = f"{FOLDER}/{path}"
        call = self.call(
            "Edit", {"file_path": whole_path, "old_string": old, "new_string": new}, why
        )
        before = self.files[path]
        if path not in self._seen_files:
            self._refuse(call, "File has not been read yet. Read it first before writing to it.")
        elif old not in before:
            self._refuse(call, f"String to replace not found in file.\nString: {old}")
        else:
            self.files[path] = before.replace(old, new, 1)
            facts = {"filePath": whole_path, "originalFile": before}
            self.result(call, f"The file {whole_path} has been updated.", facts=facts)

    def create(self, path: str, content: str, why: str = "") -> None:
        whole_path = f"{FOLDER}/{path}"
        call = self.call("Write", {"file_path": whole_path, "content": content}, why)
        self.files[path] = content
        self._seen_files.add(path)
        facts = {"type": "create", "filePath": whole_path}
        self.result(call, f"File created successfully at: {whole_path}", facts=facts)

    def bash(self, command: str, output: str = "", code: int = 0, why: str = "") -> None:
        call = self.call("Bash", {"command": command}, why)
        text = f"Exit code {code}\n{output}" if code else output
        self.result(call, text, failed=bool(code), seconds=COMMAND_SECONDS)

    @contextmanager
    def agent(self, description: str, brief: str, answer: str, model: str = "") -> Iterator[None]:
        """Start a sub-agent, whose work is what is scripted inside the block."""
        call = self.call("Task", {"description": description, "prompt": brief})
        resume_from, agent_id = self.last_uuid, content_hash(call)[:7]
        self._agent_fields, self.last_uuid = {"isSidechain": True, "agentId": agent_id}, None
        parent_context = self._model, self._cached_tokens
        self._model, self._cached_tokens = model or self._model, 0
        self.prompt(brief)
        yield
        self.say(answer)
        self._agent_fields, self.last_uuid = {}, resume_from
        self._model, self._cached_tokens = parent_context
        self.result(call, answer, facts={"agentId": agent_id})

    def call(self, tool: str, arguments: Json, why: str = "") -> str:
        call_id = "toolu_" + content_hash(self.id, len(self.records))[:20]
        blocks: list[Json] = [{"type": "text", "text": why}] if why else []
        blocks.append({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        self._record("assistant", blocks)
        return call_id

    def result(
        self,
        call_id: str,
        output: str,
        *,
        failed: bool = False,
        facts: Json | None = None,
        seconds: float = 0.4,
    ) -> None:
        block = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": output,
            "is_error": failed,
        }
        self._record("user", [block], seconds)
        if facts:
            self.records[-1]["toolUseResult"] = facts

    def _refuse(self, call_id: str, reason: str) -> None:
        self.result(call_id, f"<tool_use_error>{reason}</tool_use_error>", failed=True)

    def _record(
        self, role: str, content: str | list[Json], seconds: float = RESPONSE_SECONDS
    ) -> None:
        self._time += timedelta(seconds=seconds)
        uuid = content_hash(self.id, "record", len(self.records))
        message: Json = {"role": role, "content": content}
        if role == "assistant":
            message |= self._billing(output_tokens=len(str(content)) // 4)
        envelope = {"type": role, "uuid": uuid, "parentUuid": self.last_uuid, "sessionId": self.id}
        place = {"cwd": FOLDER, "timestamp": format_time(self._time)} | self._branch_fields
        self.records.append(envelope | place | self._agent_fields | {"message": message})
        self.last_uuid = uuid

    def _billing(self, output_tokens: int) -> Json:
        usage = {"input_tokens": 900, "output_tokens": output_tokens}
        if not self._model:
            return {"usage": usage}
        read, added = self._use_cache()
        cache = {"cache_read_input_tokens": read, "cache_creation_input_tokens": added}
        return {"model": self._model, "usage": usage | cache}
