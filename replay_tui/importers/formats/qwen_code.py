"""Qwen Code: JSON Lines with Claude Code's outer fields, and Gemini's parts inside."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Kind
from replay_tui.core.model.records import Record, Result, Run, Step, TitleRank, Usage
from replay_tui.importers.formats.gemini_cli.outputs import files_before, response_text, unwrap
from replay_tui.importers.formats.interface import Format, ProjectSearch, folder_from
from replay_tui.importers.reading.branches import Branches
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import dig, object_at, objects_at, text_at, time_at
from replay_tui.importers.reading.outputs import CallOutcome
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at, inclusive_usage, with_reasoning

NAME = "qwen-code"

_TYPED_BY_THE_USER = ("", "mid_turn_user_message")


def recognises(record: Json) -> bool:
    has_own_body = "parts" in object_at(record, "message") or "systemPayload" in record
    return has_own_body and "uuid" in record and "type" in record


def read(source: Source) -> Iterator[Record]:
    chats: dict[str, _Chat] = {}
    for record in source.records():
        session = text_at(record, "sessionId") or next(iter(chats), content_hash(record))
        agent = text_at(record, "agentId") if record.get("isSidechain") is True else ""
        run = f"{content_hash(session, agent)[:8]}.{agent}" if agent else session
        if run not in chats:
            chats[run] = _Chat(run)
            yield Run(id=run, folder=text_at(record, "cwd"), parent=session if agent else "")
        yield from chats[run].take(record, source)
    for chat in chats.values():
        yield from chat.talk.end_turn(is_provisional=True)


class _Chat:
    def __init__(self, run: str) -> None:
        self.talk = Conversation(run, unwrappers=(_unwrap,))
        self._branches = Branches(self.talk)
        self._git_branch = ""

    def take(self, record: Json, source: Source) -> Iterator[Record]:
        talk, at = self.talk, time_at(record, "timestamp")
        key = text_at(record, "uuid") or content_hash(record)
        parts = objects_at(record, "message", "parts")
        yield from self._branches.go_to(key, text_at(record, "parentUuid"))
        if (branch := text_at(record, "gitBranch")) not in ("", self._git_branch):
            self._git_branch = branch
            yield Run(id=talk.run, branch=branch)
        match text_at(record, "type"), text_at(record, "subtype"):
            case "user", subtype:
                text = "\n".join(text_at(part, "text") for part in parts)
                text = text_at(record, "systemPayload", "displayText") or text
                add = talk.prompt if subtype in _TYPED_BY_THE_USER else talk.note
                yield from add(key, text, at, record)
            case "assistant", _:
                yield from self._reply(key, record, parts)
            case "tool_result", _:
                responses = filter(None, (object_at(part, "functionResponse") for part in parts))
                yield from (self._result(record, response) for response in responses)
            case "system", "chat_compression":
                yield from talk.compaction(key, "", at, None)
            case "system", "custom_title":
                yield _title(talk.run, object_at(record, "systemPayload"))
            case "system", "ui_telemetry":
                yield from self._cancellation(record)
            case "system", _:
                pass  # Bookkeeping.
            case _:
                warn_if_unread(source, record)

    def _reply(self, key: str, record: Json, parts: list[Json]) -> Iterator[Record]:
        talk, at, model = self.talk, time_at(record, "timestamp"), text_at(record, "model")
        yield from talk.answered_by(model)
        yield talk.spend(key, _usage(record.get("usageMetadata")), at, model=model)
        for index, part in enumerate(parts):
            if call := object_at(part, "functionCall"):
                call_id, tool = text_at(call, "id"), text_at(call, "name")
                own_key = f"{key}:{index}"
                yield talk.call(own_key, tool, call.get("args"), at, record, call_id=call_id)
            elif part.get("thought") is True:
                talk.think(text_at(part, "text"))
            else:
                talk.say(key, text_at(part, "text"), at, record)

    def _result(self, record: Json, response: Json) -> Result:
        key = self.talk.key_of(text_at(response, "id"))
        outcome = object_at(record, "toolCallResult")
        call = self.talk.unanswered.get(key)
        text = response_text(response) or text_at(outcome, "resultDisplay")
        result = self.talk.result(key, text, time_at(record, "timestamp"), record)
        has_failed = outcome.get("status") in ("error", "cancelled")
        if has_failed or dig(response, "response", "error"):
            return replace(result, failed=True)
        if call is None:
            return result
        display = outcome.get("resultDisplay")
        if _shows_failure(call, display):
            return replace(result, failed=True)
        before = files_before(call.edits, display, text)
        return replace(result, before=before, edits=_edits_as_applied(call, display))

    def _cancellation(self, record: Json) -> Iterator[Result]:
        """Give the result of a call that the user declined in an editor. Only telemetry has it."""
        event = object_at(record, "systemPayload", "uiEvent")
        tool, error = text_at(event, "function_name"), text_at(event, "error")
        if error != f'Tool "{tool}" was canceled by the user.':
            return
        for call in reversed(self.talk.unanswered.values()):
            if (call.tool, call.arguments) == (tool, event.get("function_args")):
                at = time_at(record, "timestamp")
                yield Result(
                    run=call.run, key=call.key, failed=True, output=error, at=at, raw=record
                )
                return


def _shows_failure(call: Step, display: object) -> bool:
    """Tell whether a call failed by what was displayed. Some versions record it as a success."""
    if call.kind == "edit":
        return isinstance(display, str) and display.startswith("Error")
    return call.kind == "read" and display == "File not found."


def _edits_as_applied(call: Step, display: object) -> tuple[Edit, ...]:
    """Give the change from the file before to the file after, if the call asked for another.

    Qwen Code matches the old text loosely, and may trim the new text.
    """
    before, after = text_at(display, "originalContent"), text_at(display, "newContent")
    is_cut = dig(display, "originalContentTruncated") or dig(display, "newContentTruncated")
    if is_cut or not (before and after) or len(call.edits) != 1:
        return ()
    (edit,) = call.edits
    if edit.applied_to(before) == after:
        return ()
    return (replace(edit, old=before if edit.old else "", new=after, everywhere=False),)


def _unwrap(text: str, kind: Kind) -> CallOutcome | None:
    """Read a command's footer, after which Qwen Code may put hints for the model."""
    output, last_field, rest = text.rpartition("\nProcess Group PGID: ")
    return unwrap(output + last_field + rest.partition("\n")[0] if last_field else text, kind)


def _usage(counts: object) -> Usage:
    thoughts, total = count_at(counts, "thoughtsTokenCount"), count_at(counts, "totalTokenCount")
    return with_reasoning(inclusive_usage(counts), thoughts, total)


def _title(run: str, payload: Json) -> Run:
    rank = TitleRank.GIVEN if payload.get("titleSource") == "auto" else TitleRank.CHOSEN_BY_USER
    return Run(id=run, title=text_at(payload, "customTitle"), title_rank=rank)


def folders() -> list[Path]:
    return [folder_from("QWEN_RUNTIME_DIR", "~/.qwen") / "projects"]


def find(projects: Path, search: ProjectSearch) -> Iterator[Path]:
    for folder in search.likely_folders(projects):
        yield from search.started_here(folder.glob("chats/*.jsonl"), "cwd")
        yield from search.started_here(folder.glob("subagents/*/*.jsonl"), "cwd")


FORMAT = Format(
    NAME,
    recognises,
    read,
    folders=folders,
    find=find,
    session_files=lambda projects, session: projects.glob(f"*/chats/{session}.jsonl"),
    origin=lambda path, peek: peek(path, "uuid"),
)
