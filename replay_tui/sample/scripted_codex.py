"""Scripting a Codex transcript."""

import json
import posixpath
from collections import Counter
from datetime import datetime, timedelta
from uuid import UUID

from replay_tui.api.text import Json, content_hash, format_time, split_lines
from replay_tui.sample.repository import Checkout
from replay_tui.sample.scripted import COMMAND_SECONDS, FOLDER, RESPONSE_SECONDS, Script


class ScriptedCodexRun(Script):
    """A session of Codex, which reads through the shell and edits by patches."""

    def __init__(self, name: str, start: datetime, checkout: Checkout, model: str) -> None:
        super().__init__(
            str(UUID(content_hash("session", name)[:32], version=4)), start, checkout.files
        )
        self._context = {"cwd": posixpath.normpath(f"{FOLDER}/{checkout.folder}"), "model": model}
        self._total_usage: Counter[str] = Counter()
        git = {"branch": checkout.branch, "commit_hash": checkout.head.id}
        meta = {"id": self.id, "timestamp": format_time(start), "cwd": self._context["cwd"]}
        self._record("session_meta", meta | {"git": git})

    def title(self, title: str) -> None:
        self._record("event_msg", {"type": "thread_name_updated", "thread_name": title})

    def prompt(self, text: str) -> None:
        self._record("turn_context", self._context, seconds=45)
        self._record("response_item", _message("user", "input_text", text))

    def say(self, text: str) -> None:
        self._respond(_message("assistant", "output_text", text))
        self._record("event_msg", {"type": "task_complete", "last_agent_message": text})

    def read(self, path: str, why: str = "") -> None:
        self.bash(f"cat {path}", self.files[path], why=why)

    def bash(self, command: str, output: str = "", code: int = 0, why: str = "") -> None:
        call = {"name": "shell_command", "arguments": json.dumps({"command": command})}
        self._call("function_call", call, output, code, why)

    def create(self, path: str, content: str, why: str = "") -> None:
        self.files[path] = content
        self._patch(f"*** Add File: {path}\n{_marked('+', content)}", f"A {path}", why)

    def edit(self, path: str, old: str, new: str, why: str = "") -> None:
        """Replace whole lines."""
        before, after = self.files[path].split(old)
        self.files[path] = before + new + after
        hunk = f"@@\n{_marked('-', old)}{_marked('+', new)}"
        self._patch(f"*** Update File: {path}\n{hunk}", f"M {path}", why)

    def _patch(self, body: str, change: str, why: str) -> None:
        call = {"name": "apply_patch", "input": f"*** Begin Patch\n{body}*** End Patch"}
        output = f"Success. Updated the following files:\n{change}\n"
        self._call("custom_tool_call", call, output, 0, why)

    def _call(self, kind: str, call: Json, output: str, code: int, why: str) -> None:
        call_id = "call_" + content_hash(self.id, len(self.records))[:20]
        remarks = [_message("assistant", "output_text", why)] if why else []
        self._respond(*remarks, {"type": kind, "call_id": call_id} | call)
        text = f"Exit code: {code}\nWall time: {COMMAND_SECONDS} seconds\nOutput:\n{output}"
        result = {"type": f"{kind}_output", "call_id": call_id, "output": text}
        self._record("response_item", result, COMMAND_SECONDS)

    def _respond(self, *items: Json) -> None:
        self._time += timedelta(seconds=RESPONSE_SECONDS)
        for item in items:
            self._record("response_item", item)
        read, added = self._use_cache()
        usage = {
            "input_tokens": read + added,
            "cached_input_tokens": read,
            "output_tokens": len(str(items)) // 4,
        }
        self._total_usage.update(usage)
        info = {"last_token_usage": usage, "total_token_usage": dict(self._total_usage)}
        self._record("event_msg", {"type": "token_count", "info": info})

    def _record(self, kind: str, payload: Json, seconds: float = 0) -> None:
        self._time += timedelta(seconds=seconds)
        self.records.append(
            {"timestamp": format_time(self._time), "type": kind, "payload": payload}
        )


def _message(role: str, part: str, text: str) -> Json:
    return {"type": "message", "role": role, "content": [{"type": part, "text": text}]}


def _marked(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in split_lines(text))
