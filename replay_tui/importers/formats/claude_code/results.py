"""What a call's result says: its whole output, its exit code, and the file before an edit."""

import re

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Result
from replay_tui.importers.formats.claude_code.background import started_task
from replay_tui.importers.formats.claude_code.entry import Entry, sub_run, text_of
from replay_tui.importers.formats.claude_code.session_folder import SessionFolder
from replay_tui.importers.formats.claude_code.thread import Thread
from replay_tui.importers.reading.fields import content_text, first_text

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,9})\s*")
_SAVED_ELSEWHERE = re.compile(
    r"(?:<persisted-output>\s*Output too large|Error: result \([^)]*\) exceeds maximum)"
    r"[^\n]{0,200}? saved to:? ([^\n]*[^\s.])"
)


def result_of(
    block: Json, facts: Json, entry: Entry, caller: Thread, folder: SessionFolder
) -> Result:
    """Read a result's block. `facts` is its record's `toolUseResult`."""
    output = content_text(block.get("content"))
    failed = block.get("is_error") in (True, "true") or _is_server_error(block)
    exit_code = _EXIT_CODE.match(output) if failed else None
    start = exit_code.end() if exit_code else 0
    if saved := _SAVED_ELSEWHERE.match(output, start):
        whole = folder.saved_output(saved[1]) or _recorded_output(facts, saved[0], len(output))
        output = output[:start] + whole if whole else output
    elif path := text_of(facts, "persistedOutputPath"):
        output = output[:start] + (folder.saved_output(path) or output[start:])
    is_running = not failed and bool(started_task(output, facts))
    agent = text_of(facts, "agentId")
    return Result(
        run=caller.run,
        key=text_of(block, "tool_use_id"),
        failed=None if is_running else failed,
        output=output,
        exit_code=int(exit_code[1]) if exit_code else None,
        at=entry.at,
        before=_files_before(facts),
        started_run=sub_run(agent, caller.session) if agent else _workflow(facts),
        is_running=is_running,
        raw=entry.record,
    )


def _is_server_error(block: Json) -> bool:
    content = block.get("content")
    return isinstance(content, dict) and text_of(content, "type").endswith("_error")


def _recorded_output(facts: Json, notice: str, preview_size: int) -> str:
    """Give the record's own copy of an output that is longer than its preview.

    It may be cut short too, so the notice that names the whole stays.
    """
    parts = (text_of(facts, name) for name in ("stdout", "stderr", "content"))
    output = "\n".join(filter(None, parts))
    if len(output) <= preview_size:
        return ""
    return f"{notice.removeprefix('<persisted-output>').strip()}\n\n{output}"


def _workflow(facts: Json) -> str:
    return text_of(facts, "runId") if "taskId" in facts else ""


def _files_before(facts: Json) -> dict[str, str | None]:
    path = text_of(facts, "filePath")
    if not path:
        return {}
    if facts.get("type") == "create":
        return {path: None}
    before = first_text(facts, "originalFile", "originalFileContents")
    return {path: before} if before else {}
