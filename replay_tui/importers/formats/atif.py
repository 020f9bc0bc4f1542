"""ATIF, the Agent Trajectory Interchange Format: one document of steps, from any agent."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Step
from replay_tui.importers.formats.any_agent import UNWRAPPERS
from replay_tui.importers.formats.interface import Format, own_folder
from replay_tui.importers.identity import KeyChain, with_unique_id
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    first_text,
    integer_at,
    object_at,
    objects_at,
    text_at,
    texts_at,
    time_at,
)
from replay_tui.importers.reading.outputs import ends_in_traceback, with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import inclusive_usage

NAME = "atif"

_DEEPEST_DELEGATION = 20
_READ_FIELDS = ("source", "message", "observation", "extra")
_ERROR_FLAGS = ("is_error", "tool_result_is_error")


def recognises(record: Json) -> bool:
    return text_at(record, "schema_version").startswith("ATIF") and "steps" in record


def read(source: Source) -> Iterator[Record]:
    reader = _Reader(source)
    for document in source.records():
        yield from reader.with_continuations(document)


def _name(document: Json) -> str:
    """Give a trajectory's name. It may be shared: harnesses reuse ids, and sub-agents inherit."""
    steps = objects_at(document, "steps")
    opening = next((i for i, step in enumerate(steps) if step.get("source") == "user"), 0)
    return first_text(document, "trajectory_id", "session_id") or content_hash(steps[: opening + 1])


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._opened = {source.path.resolve()}
        self._count = 0

    def with_continuations(self, document: Json) -> Iterator[Record]:
        """Yield a trajectory, and the files in which it goes on, each a fork of the one before."""
        origin, documents = Run(id=""), [document]
        for each in documents:
            if not isinstance(each.get("steps"), list):
                self._source.warn("A record was skipped: it has no steps.")
                continue
            last = yield from self._trajectory(each, _name(each), origin)
            origin = Run(id="", parent=last.run, forked_after=last.last_key, is_fork=True)
            documents += self._load(text_at(each, "continued_trajectory_ref"), "A continuation")

    def _trajectory(
        self, document: Json, name: str, origin: Run, depth: int = 0
    ) -> Generator[Record, None, Conversation]:
        """Yield a trajectory and its sub-agents. `origin` says which run it comes from, if any."""
        self._count += 1
        agent, steps = object_at(document, "agent"), objects_at(document, "steps")
        if len(steps) < len(document["steps"]):
            self._source.warn("A step was skipped: it is not a JSON object.")
        run = replace(
            origin,
            id=f"trajectory {self._count}",
            agent=text_at(agent, "name"),
            model=text_at(agent, "model_name")
            or next((model for step in steps if (model := text_at(step, "model_name"))), ""),
            folder=first_text(agent.get("extra"), "cwd", "working_dir")
            or "".join(texts_at(agent, "extra", "cwds")[:1]),
            branch=text_at(agent, "extra", "git", "branch")
            or "".join(texts_at(agent, "extra", "git_branches")[-1:]),
            commit=text_at(agent, "extra", "git", "commit_hash"),
            parent=origin.parent or text_at(agent, "extra", "parent_session_id"),
        )
        translation = _Translation(run.id, self._source)
        own = (step for step in steps if step.get("is_copied_context") is not True)
        yield from with_unique_id(run, name, (r for step in own for r in translation.take(step)))
        if depth >= _DEEPEST_DELEGATION:
            self._source.warn("Sub-agents were skipped: they are nested too deeply.")
            return translation.talk
        for key, child_name, child in self._children(document, name, translation.references):
            if isinstance(child.get("steps"), list):
                started = Run(id="", parent=run.id, started_by=key)
                yield from self._trajectory(child, child_name, started, depth + 1)
            else:
                self._source.warn("A sub-agent was skipped: it has no steps.")
        return translation.talk

    def _children(
        self, document: Json, name: str, references: list[tuple[str, Json]]
    ) -> Iterator[tuple[str, str, Json]]:
        keys = {text_at(ref, "trajectory_id"): key for key, ref in reversed(references)}
        for child in objects_at(document, "subagent_trajectories"):
            # Its id is unique only within this document.
            own_id = _name(child)
            yield keys.get(own_id, ""), f"{content_hash(name, own_id)[:8]}.{own_id}", child
        for key, reference in references:
            for child in self._load(text_at(reference, "trajectory_path"), "A sub-agent"):
                yield key, _name(child), child

    def _load(self, name: str, what: str) -> list[Json]:
        """Read another file, but only from the transcript's folder: the name is untrusted."""
        if not name:
            return []
        try:
            folder = self._source.path.resolve().parent
            path = Path(folder, name).resolve()
            if path in self._opened:
                return []
            self._opened.add(path)
            if path.is_relative_to(folder) and path.is_file():
                beside = Source([path], warnings=self._source.warnings)
                if documents := [record for record in beside.records() if recognises(record)]:
                    return documents
        except (OSError, ValueError, RuntimeError):
            pass
        self._source.warn(f"{what} was skipped: {name[:200]!r} is not a trajectory beside it.")
        return []


class _Translation:
    def __init__(self, run: str, source: Source) -> None:
        self.talk, self._source = Conversation(run, unwrappers=UNWRAPPERS), source
        self._keys = KeyChain()
        self._keys_by_call: dict[str, str] = {}
        self.references: list[tuple[str, Json]] = []

    def take(self, step: Json) -> Iterator[Record]:
        talk, at, text = self.talk, time_at(step, "timestamp"), content_text(step.get("message"))
        calls, results = objects_at(step, "tool_calls"), objects_at(step, "observation", "results")
        key = self._keys.next(step.get("timestamp"), step.get("message"))
        if usage := object_at(step, "metrics"):
            yield talk.spend(key, inclusive_usage(usage), at, model=text_at(step, "model_name"))
        if not calls:
            warn_if_unread(self._source, {"type": "step"} | step | dict.fromkeys(_READ_FIELDS))
        if calls:
            talk.think(text_at(step, "reasoning_content"))
            talk.think(text)
            yield from self._calls(step, calls, results)
            return
        late = [r for r in results if text_at(r, "source_call_id") in self._keys_by_call]
        for result in late:
            if (call := self._keys_by_call[result["source_call_id"]]) in talk.unanswered:
                yield replace(self._result(call, [result], step), at=at)
        results = [result for result in results if result not in late]
        if step.get("source") == "user":
            yield from talk.prompt(key, text, at, step)
        elif step.get("source") != "system" or results or dig(step, "extra", "context_management"):
            told = "\n\n".join([text, *(content_text(r.get("content")) for r in results)]).strip()
            starts = self._refer(key, results)
            for note in talk.note(key, told or ("Delegated." if starts else ""), at, step):
                yield replace(note, starts=starts)

    def _calls(self, step: Json, calls: list[Json], results: list[Json]) -> Iterator[Record]:
        answers = _paired(calls, results)
        for call, own_results in zip(calls, answers, strict=True):
            key, call_id = self._keys.next(call), text_at(call, "tool_call_id")
            self._keys_by_call[call_id] = key
            tool, at = text_at(call, "function_name"), time_at(step, "timestamp")
            made = self.talk.call(key, tool, call.get("arguments"), at, step, call_id=call_id)
            yield _delegating(made, self._refer(key, own_results))
            if own_results:
                yield self._result(key, own_results, step)
        self._keys_by_call.pop("", None)
        for result in results:
            if not any(result in own_results for own_results in answers):
                # An earlier step's call, or none: the writer warns of that.
                call_id = text_at(result, "source_call_id")
                yield self._result(self._keys_by_call.get(call_id, call_id), [result], step)

    def _result(self, key: str, results: list[Json], step: Json) -> Result:
        text = "\n".join(content_text(result.get("content")) for result in results)
        result = self.talk.result(key, text, None, None)
        extras = [object_at(found, "extra") for found in results]
        if len(objects_at(step, "tool_calls")) == 1:
            extras.append(object_at(step, "extra"))
        for extra in extras:
            for code in (integer_at(extra, "exit_code"), integer_at(extra, "returncode")):
                if code is not None:
                    return with_exit_code(result, code)
            for flag in (extra.get(name) for name in _ERROR_FLAGS):
                if isinstance(flag, bool):
                    return replace(result, failed=flag or bool(result.exit_code))
        if result.failed is None and ends_in_traceback(text):
            return replace(result, failed=True)
        return result

    def _refer(self, key: str, results: list[Json]) -> tuple[str, ...]:
        found = [ref for result in results for ref in objects_at(result, "subagent_trajectory_ref")]
        self.references += [(key, reference) for reference in found]
        return tuple(first_text(reference, "trajectory_id", "session_id") for reference in found)


def _delegating(call: Step, starts: tuple[str, ...]) -> Step:
    if starts and call.kind == "other":
        call = replace(call, kind="agent", subject=call.subject or call.tool)
    return replace(call, starts=starts)


def _paired(calls: list[Json], results: list[Json]) -> list[list[Json]]:
    """Give each call's results. Those that name no call go in order to the calls left over."""
    answers = [
        [r for r in results if r.get("source_call_id") == call_id] if call_id else []
        for call_id in (text_at(call, "tool_call_id") for call in calls)
    ]
    unnamed = [result for result in results if not text_at(result, "source_call_id")]
    waiting = [answer for answer in answers if not answer] or answers[-1:]
    if len(unnamed) == len(waiting):
        for answer, result in zip(waiting, unnamed, strict=True):
            answer.append(result)
    else:
        # A terminal is read once, after the last of the commands that were typed into it.
        waiting[-1] += unnamed
    return answers


FORMAT = Format(NAME, recognises, read, side_inputs=own_folder)
