"""Claude Code: JSON Lines whose records form a tree by `uuid` and `parentUuid`.

Most forks of that tree are only parallel calls or progress records, so steps are chained in file
order. The tree is consulted for two things: rewinds, and which sub-agent a record belongs to.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace

from replay_tui.core.base.jsontext import Json, digest
from replay_tui.core.model.records import Record, Result, Run, Step, TitleRank
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    first_text,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.tools import translate_call
from replay_tui.importers.reading.usage import anthropic_usage

NAME = "claude-code"

_BOOKKEEPING = {"summary": "leafUuid", "file-history-snapshot": "messageId"}
_SLASH_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_FROM_THE_HARNESS = ("[Request interrupted", "<task-notification>", "<bash-std")
_NOT_SAID_TO_THE_AGENT = ("<local-command-", "<system-reminder>", "<ide_")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code:? (-?\d{1,9})")
_TITLE_RANKS = {"ai-title": TitleRank.GIVEN, "custom-title": TitleRank.CHOSEN_BY_USER}


def recognises(record: Json) -> bool:
    kind = text_at(record, "type")
    if kind in _BOOKKEEPING:
        return _BOOKKEEPING[kind] in record
    if kind in ("user", "assistant") and "content" in object_at(record, "message"):
        return True
    return (
        bool(kind) and "sessionId" in record and ("parentUuid" in record or "operation" in record)
    )


def read(source: Source) -> Iterator[Record]:
    reader = _Reader(source)
    for position, record in enumerate(source.records()):
        yield from reader.take(record, position)
    yield from reader.finish()


@dataclass(kw_only=True)
class _Thread(Conversation):
    """One conversation: the main one, or a sub-agent's."""

    session: str
    has_folder: bool = False
    has_model: bool = False
    branch: str = ""
    slash_command: Step | None = None
    prompted_after: dict[str, str] = field(default_factory=dict)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._threads: dict[str, _Thread] = {}
        self._latest: dict[bool, _Thread] = {}
        self._session = ""
        self._thread_of: dict[str, _Thread] = {}
        self._caller_of: dict[str, _Thread] = {}
        # For each record, the nearest record at or above it in which someone spoke or acted.
        self._anchors: dict[str, str] = {}
        self._summaries: list[tuple[str, str]] = []
        self._titles: list[tuple[TitleRank, str]] = []

    def take(self, record: Json, position: int) -> Iterator[Record]:
        kind, uuid = text_at(record, "type"), text_at(record, "uuid")
        if kind == "summary":
            self._summaries.append((text_at(record, "leafUuid"), text_at(record, "summary")))
        elif kind in _TITLE_RANKS:
            self._titles.append((_TITLE_RANKS[kind], first_text(record, "customTitle", "aiTitle")))
        if not uuid and kind not in ("user", "assistant"):
            return
        parent = first_text(record, "parentUuid", "logicalParentUuid")
        thread = yield from self._thread_for(record, parent)
        key = f"{uuid or position}@{text_at(record, 'timestamp')}"
        self._thread_of[uuid] = thread
        self._anchors[uuid] = uuid if kind == "assistant" else self._anchors.get(parent, "")
        if kind in ("user", "assistant") and not isinstance(
            dig(record, "message", "content"), str | list
        ):
            self._source.warn("A record was skipped: its message has no content.")
        elif kind == "assistant":
            yield from self._assistant(thread, record, key)
        elif kind == "user":
            yield from self._results(thread, record)
            yield from self._user(thread, record, key, self._anchors[uuid])
        elif text_at(record, "subtype") in ("turn_duration", "stop_hook_summary"):
            yield from thread.end_turn()

    def finish(self) -> Iterator[Record]:
        for thread in self._threads.values():
            yield from thread.end_turn(is_provisional=True)
        # A file also holds the summaries of other sessions.
        for leaf, summary in self._summaries:
            if leaf and leaf in self._thread_of:
                session = self._thread_of[leaf].session
                yield Run(id=session, title=summary, title_rank=TitleRank.SUMMARY)
        for rank, title in sorted(self._titles, key=lambda ranked: ranked[0]):
            yield Run(id=self._session, title=title, title_rank=rank)

    def _thread_for(self, record: Json, parent: str) -> Generator[Record, None, _Thread]:
        session = first_text(record, "sessionId", "session_id") or self._session or digest(record)
        self._session = session
        is_side = dig(record, "isSidechain") is True
        run = self._side_run(record, parent) if is_side else session
        if run not in self._threads:
            self._threads[run] = _Thread(run, session=session)
            yield Run(id=run, parent=session if is_side else "")
        thread = self._latest[is_side] = self._threads[run]
        if not thread.has_folder and (folder := text_at(record, "cwd")):
            thread.has_folder = True
            yield Run(id=run, folder=folder)
        # `HEAD` stands for no branch at all.
        if (branch := text_at(record, "gitBranch")) not in ("", "HEAD", thread.branch):
            thread.branch = branch
            yield Run(id=run, branch=branch)
        return thread

    def _side_run(self, record: Json, parent: str) -> str:
        if agent := text_at(record, "agentId"):
            return _sub_run(agent, self._session)
        thread = self._thread_of.get(parent, self._latest.get(True)) if parent else None
        if thread is not None and thread.run != thread.session:
            return thread.run
        return _sub_run(digest(text_at(record, "uuid"))[:8], self._session)

    def _assistant(self, thread: _Thread, record: Json, key: str) -> Iterator[Record]:
        if thread.slash_command is not None:
            yield thread.emit(thread.slash_command)
            thread.slash_command = None
        model = text_at(record, "message", "model")
        if not thread.has_model and model and not model.startswith("<"):
            thread.has_model = True
            yield Run(id=thread.run, model=model)
        spoken = Step(run=thread.run, key=key, kind="message", at=time_at(record, "timestamp"))
        # Each block of a response is a record of its own, and repeats the usage so far.
        response_id = text_at(record, "message", "id")
        usage = anthropic_usage(dig(record, "message", "usage"))
        yield thread.spend(
            response_id or key, usage, spoken.at, model=model, response_id=response_id
        )
        for index, block in enumerate(_blocks(record)):
            if block.get("type") == "tool_use":
                yield self._call(thread, record, block, replace(spoken, key=f"{key}#{index}"))
            elif (text := text_at(block, "text").strip()) != "No response requested.":
                thread.think(text_at(block, "thinking"))
                thread.say(key, text, spoken.at, record)
        if text_at(record, "message", "stop_reason") == "end_turn" and thread.remark:
            yield from thread.end_turn()

    def _call(self, thread: _Thread, record: Json, block: Json, step: Step) -> Step:
        call_id = text_at(block, "id")
        self._caller_of[call_id] = thread
        call = replace(
            step,
            key=call_id or step.key,
            tool=text_at(block, "name") or "unknown",
            call_id=call_id,
            said=thread.take_words(),
            arguments=block.get("input"),
            folder=text_at(record, "cwd"),
            raw=record,
        )
        return thread.emit(translate_call(call))

    def _results(self, thread: _Thread, record: Json) -> Iterator[Result]:
        blocks = [block for block in _blocks(record) if block.get("type") == "tool_result"]
        extra = object_at(record, "toolUseResult") if len(blocks) == 1 else {}
        for block in blocks:
            call_id, output = text_at(block, "tool_use_id"), content_text(block.get("content"))
            failed = block.get("is_error") in (True, "true")
            exit_code = _EXIT_CODE.match(output) if failed else None
            agent = text_at(extra, "agentId")
            yield Result(
                run=self._caller_of.get(call_id, thread).run,
                key=call_id,
                failed=failed,
                output=output,
                exit_code=int(exit_code[1]) if exit_code else None,
                at=time_at(record, "timestamp"),
                before=_files_before(extra),
                started_run=agent and _sub_run(agent, thread.session),
                raw=record,
            )

    def _user(self, thread: _Thread, record: Json, key: str, anchor: str) -> Iterator[Step]:
        if text_at(record, "message", "content").startswith("<local-command-std"):
            thread.slash_command = None
        text = _typed_text(record)
        if not text or record.get("isMeta") is True:
            return
        yield from thread.end_turn()
        thread.slash_command = None
        at = time_at(record, "timestamp")
        step = Step(run=thread.run, key=key, kind="prompt", at=at, text=text, raw=record)
        if record.get("isCompactSummary") is True:
            yield thread.emit(replace(step, kind="message", text=f"Context compacted.\n\n{text}"))
            return
        if text.startswith(_FROM_THE_HARNESS):
            yield thread.emit(replace(step, kind="message"))
            return
        step = replace(step, after=thread.prompted_after.get(anchor, ""))
        if _SLASH_COMMAND.match(text):
            # It is a prompt only if the agent answers: `/exit` and `/model` are not.
            thread.slash_command = replace(step, text=_slash_command(text))
            return
        if anchor:
            thread.prompted_after.setdefault(anchor, thread.last_key)
        self._anchors[text_at(record, "uuid")] = key
        yield thread.emit(step)


def _sub_run(agent: str, session: str) -> str:
    return f"{agent}.{session[:8]}"


def _files_before(result: Json) -> dict[str, str | None]:
    """Give the file as it was before an edit, from a record's `toolUseResult`."""
    path = text_at(result, "filePath")
    if result.get("type") == "create":
        return {path: None}
    before = first_text(result, "originalFile", "originalFileContents")
    return {path: before} if before else {}


def _blocks(record: Json) -> list[Json]:
    text = text_at(record, "message", "content")
    return [{"type": "text", "text": text}] if text else objects_at(record, "message", "content")


def _typed_text(record: Json) -> str:
    blocks = _blocks(record)
    if any(block.get("type") == "tool_result" for block in blocks):
        return ""
    texts = (content_text(block).strip() for block in blocks)
    return "\n\n".join(text for text in texts if not _is_injected(text))


def _is_injected(text: str) -> bool:
    return text.startswith(_NOT_SAID_TO_THE_AGENT) and text.endswith(">")


def _slash_command(text: str) -> str:
    parts = (
        re.search(f"(?s)<command-{tag}>(.*?)</command-{tag}>", text) for tag in ("name", "args")
    )
    return " ".join(part[1].strip() for part in parts if part).strip() or text
