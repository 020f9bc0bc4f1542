"""A model that follows a script, served on loopback in OpenAI's and in Anthropic's form."""

import json
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event

WRONG = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return 2 * a\n"
RIGHT = WRONG.replace("a - b", "a + b")
TESTS = (
    "from calc import add, double\n\n\ndef test_add():\n    assert add(2, 3) == 5\n\n\n"
    "def test_double():\n    assert double(2) == 4\n"
)
APPROVED = '{"approved": true, "reason": "It mends the sign."}'
HANG = object()


@dataclass(frozen=True)
class Stopped:
    """A text or a call that the server marks as a `refusal`, or as cut off at its `length`."""

    why: str
    entry: object = ""


def call(tool, **arguments):
    return tool, json.dumps(arguments)


def write(content, path="calc.py"):
    return call("write_file", path=path, content=content)


class ScriptedModel(ThreadingHTTPServer):
    """An entry is a text, a call, `Stopped`, an HTTP status or HANG. The last one is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.agent, self.critic = ["Done."], [APPROVED]
        self.requests, self.is_hanging, self.is_released = [], Event(), Event()
        self.window, self.overflow = float("inf"), "prompt is too long"
        """The most bytes in a request, and the error for a longer one."""

    def tool_answers(self):
        last = [request for request in self.requests if request.get("tools")][-1]
        return [message["content"] for message in last["messages"] if message["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if int(self.headers["Content-Length"]) > self.server.window:
            self._answer(400, {"error": {"message": self.server.overflow}})
            return
        script = self.server.agent if request.get("tools") else self.server.critic
        entry = script.pop(0) if script[1:] else script[0]
        if entry is HANG:
            self.server.is_hanging.set()
            self.server.is_released.wait(120)
            return
        form = _anthropic if self.path.endswith("/messages") else _openai
        why, entry = (entry.why, entry.entry) if isinstance(entry, Stopped) else ("", entry)
        if isinstance(entry, int):
            self._answer(entry, {"error": {"message": "no"}})
        else:
            self._answer(200, form(entry, f"c{len(self.server.requests)}", why))

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def _openai(entry, call_id, why):
    message = {"role": "assistant", "content": entry}
    if isinstance(entry, tuple):
        function = {"name": entry[0], "arguments": entry[1]}
        message |= {
            "content": "Let me try.",
            "tool_calls": [{"id": call_id, "type": "function", "function": function}],
        }
    if why == "refusal":
        message |= {"content": None, "refusal": entry}
    finish = "stop" if why in ("", "refusal") else why
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10}
    return {
        "id": call_id,
        "model": "m",
        "usage": usage,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
    }


def _anthropic(entry, call_id, why):
    block = {"type": "text", "text": entry}
    if isinstance(entry, tuple):
        block = {"type": "tool_use", "id": call_id, "name": entry[0], "input": json.loads(entry[1])}
    usage = {"input_tokens": 9, "output_tokens": 1}
    return {
        "id": call_id,
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [block],
        "usage": usage,
        "stop_reason": {"": "end_turn", "length": "max_tokens"}.get(why, why),
    }
