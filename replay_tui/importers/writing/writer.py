"""Turning one source's records into nodes and edges, whatever its format."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json, digest, without_empty
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.core.model.nodes import Edge, Node
from replay_tui.core.model.records import Record, Response, Result, Run, Step
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import fingerprint
from replay_tui.importers.identity import with_distinct_runs
from replay_tui.importers.writing.describe import brief_of, describe
from replay_tui.importers.writing.learning import Learner
from replay_tui.importers.writing.transaction import ImportTransaction, import_transaction

_NOT_ON_A_RESULT = ("tool", "command", "files", "tokens", "brief")


@dataclass
class _Staged:
    """A node that waits for the end of its source. Its bodies are in evidence already."""

    id: str
    run: str
    at: datetime | None
    after: str = ""
    is_unfinished: bool = False
    label: str = ""
    meta: Json | None = None
    brief: str = ""


class Writer:
    """Writes one source's records to the store.

    Only calls that wait for a result are held whole, so memory does not grow with bodies.
    """

    def __init__(
        self, to: ImportTransaction, format_name: str, warn: Callable[[str], None]
    ) -> None:
        self._to = to
        self._format = format_name
        self._warn = warn
        self._redactor = Redactor()
        self._learner = Learner(to.draft, self._id, self._redactor)
        self._runs: dict[str, Run] = {}
        self._seen: set[str] = set()
        self._waiting: dict[str, tuple[Step, _Staged | None]] = {}
        self._early_results: dict[str, Result] = {}
        self._staged: list[_Staged] = []
        self.added: Counter[str] = Counter()
        self.last_id: str | None = None

    def write(self, records: Iterable[Record], *, wait_for_results: bool = False) -> None:
        for record in with_distinct_runs(records, self._to.draft, self._id):
            if isinstance(record, Run):
                known = self._runs.get(record.id, record)
                self._runs[record.id] = replace(known, **without_empty(vars(record)))
                self._learner.take(record)
            elif not self._is_forgotten(record.run):
                self._take(record)
        if wait_for_results:
            self._hold_back_unfinished()
        for step, staged in self._waiting.values():
            self._describe(step, None, staged)
        for result in self._early_results.values():
            self._warn(f"The result for {one_line(result.key, 60)!r} was skipped: it has no call.")
        self._append_staged()
        self._learner.save(self._to.evidence)
        self._to.runs.update(self._runs)

    def _id(self, run: str, key: str) -> str:
        return "node_" + digest(self._format, run, key)

    def _run(self, run: str) -> Run:
        return self._runs.setdefault(run, Run(id=run))

    def _is_forgotten(self, run: str) -> bool:
        forgotten = self._to.tombstones.runs
        return run in forgotten or self._run(run).parent in forgotten

    def _is_copy_of_forgotten(self, step: Step) -> bool:
        """Say whether a step is a forgotten one that a resumed session repeats."""
        tombstones = self._to.tombstones
        return step.at is not None and any(
            fingerprint(self._id(run, step.key), step.at, step.kind) in tombstones.fingerprints
            for run in tombstones.runs
        )

    def _take(self, record: Step | Result | Response) -> None:
        if isinstance(record, Step):
            self._take_step(record)
            return
        self._learner.take(record)
        if isinstance(record, Result):
            self._take_result(record)

    def _take_step(self, step: Step) -> None:
        node_id = self._id(step.run, step.key)
        if node_id in self._seen:
            return
        self._seen.add(node_id)
        if node_id not in self._to.draft and self._is_copy_of_forgotten(step):
            self._early_results.pop(node_id, None)
            self._learner.drop_responses(step.run)
            return
        self._learner.take(step)
        staged = None
        if node_id not in self._to.draft:
            after = step.after and self._id(step.run, step.after)
            is_unfinished = step.is_provisional or bool(step.tool and step.kind != "agent")
            staged = _Staged(node_id, step.run, step.at, after, is_unfinished)
            self._staged.append(staged)
        elif self._is_complete(node_id):
            self.last_id = node_id
            self._early_results.pop(node_id, None)
            return
        elif self._to.draft[node_id].text("input") not in self._to.evidence:
            self.added["restored"] += 1
        if not step.tool:
            self._describe(step, None, staged)
            return
        self._waiting[node_id] = (step, staged)
        if node_id in self._early_results:
            self._take_result(self._early_results.pop(node_id))

    def _is_complete(self, node_id: str) -> bool:
        """Say whether a stored step has its result and its evidence, and so needs no more work."""
        node = self._to.draft[node_id]
        has_outcome = not node.tool or bool(node.text("output"))
        return has_outcome and node.text("input") in self._to.evidence

    def _take_result(self, result: Result) -> None:
        call_id = self._id(result.run, result.key)
        if call_id not in self._waiting:
            if call_id not in self._seen:
                self._early_results[call_id] = result
            return
        step, staged = self._waiting.pop(call_id)
        if staged is None:
            staged = self._stage_late_result(call_id, step, result)
        self._describe(step, result, staged)
        if staged is not None:
            staged.is_unfinished = False
        if staged is not None and staged.meta is not None and staged.id != call_id:
            outcome = {k: v for k, v in staged.meta.items() if k not in _NOT_ON_A_RESULT}
            staged.meta = outcome | {"kind": "result", "resultOf": call_id}

    def _stage_late_result(self, call_id: str, step: Step, result: Result) -> _Staged | None:
        draft = self._to.draft
        if not draft.as_recorded(call_id).text("output"):
            self._describe(step, None, None)
        if draft[call_id].text("output"):
            return None
        called_at = draft[call_id].created_at
        at = max(result.at, called_at) if result.at else None
        self._staged.append(_Staged("node_" + digest(call_id, "result"), step.run, at))
        return self._staged[-1]

    def _describe(self, step: Step, result: Result | None, staged: _Staged | None) -> None:
        run = self._run(step.run)
        if not is_absolute(step.folder):
            step = replace(step, folder=posixpath.join(run.folder, step.folder))
        label, meta = describe(
            step, result, self._to.locator.top_of(run.folder), self._redactor, self._to.evidence
        )
        if staged is not None:
            staged.label, staged.meta = label, meta
            if step.kind == "prompt" and run.parent:
                staged.brief = brief_of(self._redactor.text(step.text))

    def _hold_back_unfinished(self) -> None:
        """Drop each run's steps from its first unanswered call on, unless it was abandoned."""
        stop_at: dict[str, int] = {}
        for index, staged in enumerate(self._staged):
            if staged.is_unfinished:
                stop_at.setdefault(staged.run, index)
            elif staged.meta and staged.meta["kind"] == "prompt":
                stop_at.pop(staged.run, None)
        self._staged = [s for i, s in enumerate(self._staged) if i < stop_at.get(s.run, i + 1)]
        kept = {staged.id for staged in self._staged}
        self._waiting = {key: call for key, call in self._waiting.items() if key in kept}

    def _append_staged(self) -> None:
        draft = self._to.draft
        tails: dict[str, str | None] = {}
        resumes_at: dict[str, str] = {}
        time = next((staged.at for staged in self._staged if staged.at), self._to.now)
        for staged in self._staged:
            time = staged.at or time
            meta = dict(staged.meta or {}) | ({} if staged.at else {"timeUnknown": True})
            earlier = draft.run_step_ids(staged.run)
            if not earlier:
                meta["runInfo"] = self._run_info(staged)
            if staged.run not in tails:
                tails[staged.run] = earlier[-1] if earlier else None
                if self._precedes(staged, earlier[0] if earlier else None):
                    tails[staged.run], resumes_at[staged.run] = None, earlier[0]
            fields = {"id": staged.id, "label": staged.label, "type": "step"}
            node = draft.add_node(fields | {"createdAt": format_time(time), "meta": meta})
            self._count(meta)
            self.last_id = node.id
            if node.kind != "result":
                previous = staged.after if staged.after in draft else tails[staged.run]
                if previous and previous != node.id:
                    draft.add_edge(Edge(previous, node.id, "next"))
                tails[staged.run] = node.id
        for run, first in resumes_at.items():
            if tail := tails[run]:
                draft.add_edge(Edge(tail, first, "next"))

    def _precedes(self, staged: _Staged, first_id: str | None) -> bool:
        """Say whether this source is an earlier part of a run whose later part came first."""
        if first_id is None or staged.at is None or first_id in self._seen:
            return False
        return staged.at < self._to.draft[first_id].created_at

    def _run_info(self, first: _Staged) -> Json:
        run = self._run(first.run)
        prompts = (
            staged.label
            for staged in self._staged
            if staged.run == run.id and staged.meta and staged.meta["kind"] == "prompt"
        )
        origin = run.started_by or run.forked_after
        info = {
            "format": self._format,
            "agent": run.agent or self._format,
            "model": run.model,
            "title": one_line(self._redactor.text(run.title), 120) or next(prompts, first.label),
            "folder": self._to.locator.top_of(run.folder),
            "parent": run.parent,
            "startedBy": origin and self._id(run.parent, origin),
            "isFork": True if run.forked_after else None,
            "brief": first.brief,
        }
        return without_empty(info)

    def _count(self, meta: Json) -> None:
        info = meta.get("runInfo", ())
        self.added.update(
            runs=int("runInfo" in meta),
            sub_agents=int("parent" in info and "isFork" not in info),
            steps=1,
            tool_calls=int("tool" in meta),
            failed=int(meta.get("status") == "error"),
        )


def write_records(store: Store, format_name: str, records: Iterable[Record], now: datetime) -> Node:
    """Store records that come from no file, and give the last step that they make."""
    with import_transaction(store, now) as transaction:
        writer = Writer(transaction, format_name, lambda warning: None)
        writer.write(records)
        if writer.last_id is None:
            raise InputError("The run was forgotten while it was being recorded.")
        return transaction.draft[writer.last_id]
