"""Commands and agents that go on in the background, and the records that tell how they ended."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Result
from replay_tui.importers.formats.claude_code.entry import Entry, text_of
from replay_tui.importers.formats.claude_code.user_text import harness_notice, tagged
from replay_tui.importers.reading.fields import first_text, integer_at

POLLING_TOOLS = ("TaskOutput", "BashOutput", "AgentOutputTool", "BashOutputTool")
STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")

_STARTED = re.compile(r"Command [^\n]{0,120}?background[^\n]{0,40}? \(?(?:with )?ID: ([\w-]+)")
_NOTIFICATION = re.compile(r"(?s)<((?:task|agent|bash)-notification)>.*?(?:</\1>|\Z)")
_EXIT_CODE = re.compile(r"exit code:? (-?\d{1,9})\)?\.?\Z")
# A task that was stopped has ended, but shows neither success nor failure.
_FAILED_BY_STATUS = {"completed": False, "failed": True, "killed": None, "stopped": None}


class Ending(NamedTuple):
    """What a record says of a task. Its status may also be that it is still running."""

    task: str
    status: str
    output: str
    exit_code: int | None = None
    call: str = ""


def started_task(output: str, facts: Json) -> str:
    """Give the id of the task that a result says goes on in the background, or else nothing."""
    if facts.get("status") == "async_launched":
        return first_text(facts, "taskId", "agentId")
    if task := text_of(facts, "backgroundTaskId"):
        return task
    # A sub-agent's results often have no facts. Where there are any, the command printed this.
    started = None if "stdout" in facts else _STARTED.match(output)
    return started[1] if started else ""


def notified_endings(text: str) -> Iterator[Ending]:
    for match in _NOTIFICATION.finditer(text):
        # An agent's answer comes last, and may quote any tag.
        head = match[0].partition("<result>")[0]
        task = tagged(head, "task-id") or tagged(head, "agent-id") or tagged(head, "shell-id")
        code = _exit_code(tagged(head, "summary"))
        status, call = tagged(head, "status"), tagged(head, "tool-use-id")
        yield Ending(task, status, harness_notice(match[0], {}), code, call)


def reported_ending(report: Json) -> Ending | None:
    """Read a `task_status` attachment, or the SDK's `task_notification` record."""
    if first_text(report, "subtype", "type") not in ("task_status", "task_notification"):
        return None
    task, status = first_text(report, "taskId", "task_id"), text_of(report, "status")
    summary = first_text(report, "deltaSummary", "summary")
    return Ending(task, status, summary, _exit_code(summary), text_of(report, "tool_use_id"))


def _exit_code(summary: str) -> int | None:
    code = _EXIT_CODE.search(summary)
    return int(code[1]) if code else None


def polled_ending(tool: str, task: str, output: str) -> Ending:
    """Read the result of a call that asked after a task, or stopped it."""
    if tool in STOPPING_TOOLS:
        return Ending(task, "stopped", "Stopped before it ended.")
    head = re.split("<output>|<stdout>|<stderr>", output, maxsplit=1)[0]
    printed = output[len(head) :]
    parts = (tagged(printed, tag) for tag in ("output", "stdout", "stderr"))
    code = integer_at(tagged(head, "exit_code"))
    return Ending(task, tagged(head, "status"), "\n".join(filter(None, parts)), code)


class BackgroundTasks:
    def __init__(self) -> None:
        self._running: dict[str, Result] = {}

    def ids(self) -> list[str]:
        """List the ids of the running tasks, and of the calls that started them."""
        return [name for task, result in self._running.items() for name in (task, result.key)]

    def start(self, task: str, result: Result) -> None:
        self._running[task] = replace(result, raw=None)

    def end(self, ending: Ending, entry: Entry) -> Iterator[Result]:
        """Give the final result of the call that started a task, the first time it is told."""
        by_call = (task for task, result in self._running.items() if result.key == ending.call)
        task = next(by_call, ending.task)
        if task in self._running and ending.status in _FAILED_BY_STATUS:
            failed = _FAILED_BY_STATUS[ending.status]
            started = self._running.pop(task)
            yield replace(
                started,
                failed=True if failed is False and ending.exit_code else failed,
                output=ending.output or started.output,
                exit_code=ending.exit_code,
                at=entry.at,
                is_running=False,
                raw=entry.record,
            )
