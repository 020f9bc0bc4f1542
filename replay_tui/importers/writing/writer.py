"""Turning one source's records into nodes and edges, whatever its format."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json, digest, without_empty
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import Record, Response, Result, Run, Step
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import fingerprint
from replay_tui.importers.identity import with_distinct_runs
from replay_tui.importers.writing.corrections import awaits_outcome, is_better
from replay_tui.importers.writing.describe import brief_of, describe
from replay_tui.importers.writing.learning import Learner
from replay_tui.importers.writing.placing import Placer, Staged
from replay_tui.importers.writing.transaction import ImportTransaction, import_transaction


@dataclass
class _Call:
    """A call whose final result has not come yet."""

    step: Step
    staged: Staged
    result: Result | None = None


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
        self._learner = Learner(to.graph, self._id, self._redactor)
        self._runs: dict[str, Run] = {}
        self._seen: set[str] = set()
        self._waiting: dict[str, _Call] = {}
        self._early_results: dict[str, Result] = {}
        self._staged: list[Staged] = []
        self._replaced: list[str] = []
        self._placer = Placer(to.graph, to.now, self._run_info)
        self.added = self._placer.counts
        self.last_id: str | None = None

    def write(self, records: Iterable[Record], *, wait_for_results: bool = False) -> None:
        """Write the records. `wait_for_results` leaves a call out until its result is there."""
        for record in with_distinct_runs(records, self._to.graph, self._id):
            if isinstance(record, Run):
                known = self._runs.get(record.id, record)
                self._runs[record.id] = replace(known, **without_empty(vars(record)))
                self._learner.take(record)
            elif not self._is_forgotten(record.run):
                self._take(record)
        if wait_for_results:
            self._hold_back_unfinished()
        for call in self._waiting.values():
            self._describe(call.step, call.result, call.staged)
        for result in self._early_results.values():
            self._warn(f"The result for {one_line(result.key, 60)!r} was skipped: it has no call.")
        for node_id in self._replaced:
            self._placer.withdraw(node_id)
        self._placer.place(self._staged)
        placed = (staged.id for staged in reversed(self._staged) if staged.id in self._to.graph)
        self.last_id = next(placed, None)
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
        stored = self._to.graph.get(node_id)
        if stored is None and self._is_copy_of_forgotten(step):
            self._early_results.pop(node_id, None)
            self._learner.drop_responses(step.run)
            return
        self._learner.take(step)
        staged = Staged(node_id, step.run, step.at, is_new=stored is None)
        staged.after = step.after and self._id(step.run, step.after)
        self._staged.append(staged)
        if step.replaces and step.replaces != step.key and stored is None:
            self._replaced.append(self._id(step.run, step.replaces))
        early_result = self._early_results.pop(node_id, None)
        if stored and not self._may_change(stored):
            return
        staged.is_provisional = step.is_provisional
        staged.is_unfinished = step.is_provisional or bool(step.tool and step.kind != "agent")
        if not step.tool:
            self._describe(step, None, staged)
            return
        self._waiting[node_id] = _Call(step, staged)
        if early_result:
            self._take_result(early_result)

    def _may_change(self, stored: Node) -> bool:
        """Tell whether reading a stored step again can add anything to it."""
        if stored.is_withdrawn:
            return False
        may_grow = stored.kind == "message" and stored == self._to.graph.last_step(stored.run)
        return may_grow or awaits_outcome(stored) or stored.text("input") not in self._to.evidence

    def _take_result(self, result: Result) -> None:
        call_id = self._id(result.run, result.key)
        if call := self._waiting.get(call_id):
            call.result, call.staged.is_unfinished = result, False
            if not result.is_running:
                del self._waiting[call_id]
                self._describe(call.step, result, call.staged)
        elif call_id not in self._seen:
            self._early_results[call_id] = result

    def _describe(self, step: Step, result: Result | None, staged: Staged) -> None:
        """Store a step's bodies and stage its node, unless the store knows as much already."""
        run, evidence = self._run(step.run), self._to.evidence
        if not is_absolute(step.folder):
            step = replace(step, folder=posixpath.join(run.folder, step.folder))
        reading = describe(step, result, self._to.locator.top_of(run.folder), self._redactor)
        if not staged.is_new:
            stored = self._to.graph[staged.id]
            if not is_better(reading, stored, evidence):
                return
            self.added.update(restored=int(stored.text("input") not in evidence))
        for body in reading.bodies:
            evidence.put_bytes(body.data, body.words)
        staged.label, staged.meta = reading.label, reading.meta
        staged.result_at = result.at if result else None
        if step.kind == "prompt" and run.parent:
            staged.brief = brief_of(reading.detail.text)

    def _hold_back_unfinished(self) -> None:
        """Drop each run's steps from its first unanswered call on, unless it was abandoned."""
        stop_at: dict[str, int] = {}
        for index, staged in enumerate(self._staged):
            if staged.is_unfinished and staged.is_new:
                stop_at.setdefault(staged.run, index)
            elif staged.meta and staged.meta["kind"] == "prompt":
                stop_at.pop(staged.run, None)
        self._staged = [s for i, s in enumerate(self._staged) if i < stop_at.get(s.run, i + 1)]
        kept = {staged.id for staged in self._staged}
        self._waiting = {key: call for key, call in self._waiting.items() if key in kept}

    def _run_info(self, first: Staged) -> Json:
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


def write_records(store: Store, format_name: str, records: Iterable[Record], now: datetime) -> Node:
    """Store records that come from no file, and give the last step that they make."""
    with import_transaction(store, now) as transaction:
        writer = Writer(transaction, format_name, lambda warning: None)
        writer.write(records)
        if writer.last_id is None:
            raise InputError("The run was forgotten while it was being recorded.")
        return transaction.graph[writer.last_id]
