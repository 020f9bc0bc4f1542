"""The real Codex and Gemini CLI, each with a home of its own and a scripted model.

A client's `command`, `create` and `replace` give the calls of a script. `run` plays one, and gives
all that the model was told.
"""

import json
import os
import socket
import subprocess
from pathlib import Path

import tomlkit

from tests.agents.model import scripted_model

PROGRAMS = Path(__file__).parent / "node_modules/.bin"
PROMPT, ANSWER = "Tidy the cart.", "The cart is tidy."


class Client:
    def __init__(self, root, home):
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "`make test-agents` runs the clients with no network"
        self.root, self.home = root, home
        self.environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "HOME": str(home),
        }

    def _start(self, program, *arguments, **variables):
        done = subprocess.run(
            [PROGRAMS / program, *arguments],
            cwd=self.root,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr


class Codex(Client):
    """Codex with a model that calls its tools directly."""

    name, model = "codex", "gpt-5.5"

    def command(self, line, folder=None):
        arguments = {"cmd": line} | ({"workdir": str(self.root / folder)} if folder else {})
        return self._command(arguments)

    def create(self, path, line):
        return self._patch(f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n")

    def replace(self, path, old, new):
        change = f"*** Update File: {path}\n@@\n-{old}\n+{new}"
        return self._patch(f"*** Begin Patch\n{change}\n*** End Patch\n")

    def list_tools(self):
        return {
            "type": "tool_search_call",
            "execution": "client",
            "arguments": {"query": "why impact seen_before search_history open_work"},
        }

    def ask(self, tool, **arguments):
        call = {"type": "function_call", "namespace": "mcp__replay_tui", "name": tool}
        return call | {"arguments": json.dumps(arguments)}

    def _command(self, arguments):
        return {"type": "function_call", "name": "exec_command", "arguments": json.dumps(arguments)}

    def _patch(self, patch):
        return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}

    def run(self, *calls):
        content = [{"type": "output_text", "text": ANSWER}]
        items = [call | {"call_id": f"call_{number}"} for number, call in enumerate(calls)]
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "content": content})
        with scripted_model([self._response(*each) for each in enumerate(items)]) as model:
            self._configure(model.url)
            self._start("codex", "exec", "-s", "workspace-write", PROMPT, DUMMY_KEY="dummy")
        return json.dumps(model.requests[-1]["input"])

    def _response(self, number, item):
        usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
        return [
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
        ]

    def _configure(self, url):
        provider = {
            "name": "scripted",
            "base_url": f"{url}/v1",
            "wire_api": "responses",
            "env_key": "DUMMY_KEY",
            "request_max_retries": 0,
            "stream_max_retries": 0,
        }
        config = {
            "model": self.model,
            "model_provider": "scripted",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "otel": {"exporter": "none", "metrics_exporter": "none"},
            "features": {"plugins": False, "apps": False},
            "model_providers": {"scripted": provider},
            "projects": {str(self.root): {"trust_level": "trusted"}},
        }
        file = self.home / ".codex/config.toml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(tomlkit.dumps(config))
        # What a person does in /hooks.
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self._hooks()}
        file.write_text(tomlkit.dumps(config | {"hooks": {"state": trusted}}))

    def _hooks(self):
        """Ask Codex which hooks it finds in the project."""
        requests = {
            "initialize": {"clientInfo": {"name": "test", "version": "0"}},
            "hooks/list": {"cwds": [str(self.root)]},
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [PROGRAMS / "codex", "app-server"]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, **pipes) as server:
            for method, params in requests.items():
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                answer = next(a for a in map(json.loads, server.stdout) if a.get("id") == method)
        return answer["result"]["data"][0]["hooks"]


class CodexInCodeMode(Codex):
    """Codex with a model that calls its tools from scripts, as most do."""

    model = "gpt-6.2-sol"

    def list_tools(self):
        script = "text(ALL_TOOLS.map(tool => tool.name).join(' '));"
        return {"type": "custom_tool_call", "name": "exec", "input": script}

    def ask(self, tool, **arguments):
        return self._script(f"mcp__replay_tui__{tool}", arguments)

    def _command(self, arguments):
        return self._script("exec_command", arguments)

    def _patch(self, patch):
        return self._script("apply_patch", patch)

    def _script(self, tool, argument):
        script = f"text(await tools.{tool}({json.dumps(argument)}));"
        return {"type": "custom_tool_call", "name": "exec", "input": script}


class GeminiCli(Client):
    name = "gemini-cli"

    def command(self, line, folder=None):
        where = {"dir_path": folder} if folder else {}
        return self._call("run_shell_command", command=line, **where)

    def create(self, path, line):
        return self._call("write_file", file_path=path, content=f"{line}\n")

    def replace(self, path, old, new):
        change = {"old_string": old, "new_string": new}
        return self._call("replace", file_path=path, instruction="Change it.", **change)

    def list_tools(self):
        """It lists them in every request, so any call will do."""
        return self.command("true")

    def ask(self, tool, **arguments):
        return self._call(f"mcp_replay-tui_{tool}", **arguments)

    def _call(self, tool, **arguments):
        return {"functionCall": {"name": tool, "args": arguments}}

    def run(self, *calls):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        (self.home / ".gemini").mkdir(exist_ok=True)
        (self.home / ".gemini/settings.json").write_text(json.dumps(settings))
        with scripted_model([self._response(part) for part in (*calls, {"text": ANSWER})]) as model:
            self._start(
                *("gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT),
                GEMINI_API_KEY="dummy",
                GOOGLE_GEMINI_BASE_URL=model.url,
                GEMINI_CLI_TRUST_WORKSPACE="true",
                GEMINI_CLI_NO_RELAUNCH="true",
            )
        return json.dumps([model.requests[-1][part] for part in ("tools", "contents")])

    def _response(self, part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 50, "totalTokenCount": 1050}
        return [{"candidates": [candidate], "usageMetadata": usage}]
