"""Turning one source's items into nodes and edges, whatever its format."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json, without_empty
from replay_tui.core.base.paths import normalize_path
from replay_tui.core.base.text import one_line
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import Record, Response, Run, TitleRank
from replay_tui.core.store.store import Store
from replay_tui.importers.identity import RunNames
from replay_tui.importers.reading.source import Source
from replay_tui.importers.writing.copies import is_copy_of_forgotten, originals_of, step_id
from replay_tui.importers.writing.corrections import awaits_outcome, is_better, lacks_tokens
from replay_tui.importers.writing.describer import (
    DescribedStep,
    Describer,
    Item,
    ResultHead,
    StepHead,
)
from replay_tui.importers.writing.learning import Learner
from replay_tui.importers.writing.outdated import came_from, references_in
from replay_tui.importers.writing.placing import Placer, StagedStep, without_unfinished
from replay_tui.importers.writing.transaction import ImportTransaction, import_transaction


class Writer:
    """Writes one source to the store. Its bodies go in as they come, and its nodes at its end."""

    def __init__(self, to: ImportTransaction, format_name: str, source: Source) -> None:
        self._to, self._format, self._source = to, format_name, source
        self._id: Callable[[str, str], str] = cache(partial(step_id, format_name))
        self._names = RunNames(to.graph, self._id)
        self._learner = Learner(to.graph, self._id)
        self._placer = Placer(to, self._run_info)
        self._runs: dict[str, Run] = {}
        self._staged: list[StagedStep] = []
        self._wanted: dict[str, StagedStep] = {}
        self._withdrawn: list[str] = []
        self._past_copies: set[str] = set()
        self._superseded: dict[str, bool] = {}
        self._records_by_parent: dict[str, set[str]] = {}
        self.added = self._placer.counts
        self.last_id: str | None = None

    def describe(self, records: Iterable[Record]) -> Iterable[Item]:
        """Describe the source's records in this process, but not the steps that the store has."""
        return Describer(self._source, self._to.locator, self._wants).items(records)

    def write(self, items: Iterable[Item], *, is_transcript: bool = True) -> None:
        """Write the items. Those of no transcript leave an outdated run open to correction."""
        for item in items:
            if isinstance(item, Run):
                self._take_run(self._names.resolved(item))
            elif not self._is_forgotten(run := self._names.of(item.run)):
                self._take(item, run)
        if self._source.is_live:
            self._staged = without_unfinished(self._staged)
        covered = self._withdraw_misread_steps(is_transcript)
        for node_id in self._withdrawn:
            self._placer.withdraw(node_id)
        written_at = max(filter(None, (r.updated_at for r in self._runs.values())), default=None)
        self._placer.place(self._staged, is_resumed=bool(self._source.start), written_at=written_at)
        placed = (staged.id for staged in reversed(self._staged) if staged.id in self._to.graph)
        self.last_id = next(placed, None)
        self._learner.save(self._to.evidence, self._source, covered)
        for run in covered:
            self._to.outdated.mark_read(self._to.evidence, run, from_transcript=is_transcript)
        self._to.runs.update(self._runs)

    def _wants(self, run: str, key: str) -> bool:
        return self._id(self._names.of(run), key) in self._wanted

    def _run(self, run: str) -> Run:
        if run not in self._runs:
            self._runs[run] = Run(id=run)
        return self._runs[run]

    def _is_forgotten(self, run: str) -> bool:
        forgotten = self._to.tombstones.runs
        return run in forgotten or self._run(run).parent in forgotten

    def _take_run(self, run: Run) -> None:
        self._runs[run.id] = replace(self._run(run.id), **without_empty(vars(run)))
        self._learner.take_run(run)

    def _take(self, item: Response | StepHead | ResultHead | DescribedStep, run: str) -> None:
        if isinstance(item, Response):
            self._learner.take_response(item, run)
        elif isinstance(item, StepHead):
            self._take_step(item._replace(run=run))
        elif isinstance(item, ResultHead):
            self._learner.count(run, item.at)
            if staged := self._wanted.get(self._id(run, item.key)):
                staged.is_unfinished, staged.result_at = False, item.at
        elif staged := self._wanted.pop(self._id(run, item.key), None):
            self._take_described(item, staged)

    def _take_step(self, step: StepHead) -> None:
        if self._is_superseded(step):
            return
        node_id = self._id(step.run, step.key)
        stored = self._to.graph.get(node_id)
        if self._is_copy(step, stored):
            self._learner.drop_responses(step.run)
            self._withdrawn += [node_id] if stored else []
            return
        self._learner.take_step(step)
        staged = StagedStep(node_id, step.run, step.at, is_new=stored is None)
        staged.after = step.after and self._id(step.run, step.after)
        self._staged.append(staged)
        if stored is None and step.replaces not in ("", step.key):
            self._withdrawn.append(self._id(step.run, step.replaces))
        if stored is None or self._may_change(stored, step):
            self._wanted[node_id] = staged
            staged.is_provisional = step.is_provisional
            staged.is_unfinished = step.is_provisional or (step.is_call and step.kind != "agent")

    def _is_superseded(self, step: StepHead) -> bool:
        """Tell whether a step is of the abridged form of a run that the store has in full.

        The first step of a full form withdraws the abridged one instead.
        """
        if not self._run(step.run).has_two_forms:
            return False
        if step.run not in self._superseded:
            stored = [each for each in self._to.graph.run_steps(step.run) if each.text("input")]
            abridged = [each.id for each in stored if "abridged" in each.meta]
            self._superseded[step.run] = step.is_abridged and len(abridged) < len(stored)
            self._withdrawn += [] if step.is_abridged else abridged
        return self._superseded[step.run]

    def _is_copy(self, step: StepHead, stored: Node | None) -> bool:
        """Tell whether a step repeats one of another run. If so, its run is a fork of that run."""
        to = self._to
        if stored is None and is_copy_of_forgotten(to.tombstones, self._format, step):
            return True
        if step.run in self._past_copies:
            return False
        if stored and not (stored.is_withdrawn or to.outdated.has(stored)):
            return False
        # Of two outdated runs with the same steps, the one that is read first keeps them.
        same_steps = originals_of(to.graph, self._format, step)
        originals = [each for each in same_steps if each.run not in to.outdated.unread]
        if not originals:
            self._past_copies.add(step.run)
            return False
        origin = originals[0].run
        if self._descends_from(origin, step.run):
            return True
        self._runs[step.run] = replace(
            self._run(step.run), parent=origin, forked_after=step.key, started_by=""
        )
        title = run_fact(to.graph, origin, "title")
        self._learner.take_run(Run(id=step.run, title=title, title_rank=TitleRank.PLACEHOLDER))
        return True

    def _descends_from(self, run: str, ancestor: str) -> bool:
        return run_fact(self._to.graph, run, "parent") == ancestor

    def _may_change(self, stored: Node, step: StepHead) -> bool:
        """Tell whether reading a stored step again can add anything to it."""
        if stored.is_withdrawn:
            return False
        return (
            awaits_outcome(stored)
            or ("abridged" in stored.meta and not step.is_abridged)
            or lacks_tokens(stored, step.tokens)
            or (stored.kind == "message" and stored == self._to.graph.last_step(stored.run))
            or self._to.outdated.has(stored)
            or stored.text("input") not in self._to.evidence
        )

    def _take_described(self, described: DescribedStep, staged: StagedStep) -> None:
        """Store a step's bodies and stage its node, unless the store knows as much already."""
        evidence, meta = self._to.evidence, described.meta | {"run": staged.run}
        if (parent := self._run(staged.run).parent) in self._to.outdated:
            self._records_by_parent.setdefault(parent, set()).add(described.bodies[0].reference)
        if not staged.is_new:
            stored = self._to.graph[staged.id]
            is_outdated = self._to.outdated.has(stored)
            if not is_better(described, stored, evidence, is_outdated, staged.is_provisional):
                return
            self.added.update(restored=int(stored.text("input") not in evidence))
        evidence.add(described.bodies)
        staged.label, staged.meta, staged.brief = described.label, meta, described.brief

    def _withdraw_misread_steps(self, is_transcript: bool) -> list[str]:
        """Withdraw what an older reader made of records that are no steps, and list the runs.

        A run counts only if the source reaches its last old step. A shorter copy may lack what
        makes a record a step. Kept records lack what ends a turn, so they withdraw only prompts.
        """
        outdated, evidence = self._to.outdated, self._to.evidence
        read = {staged.id for staged in self._staged}.union(self._withdrawn)
        # An older reader may have taken a sub-agent's steps for its parent's.
        for parent, records in self._records_by_parent.items():
            others = (step for step in outdated.steps_of(parent) if step.id not in read)
            self._withdrawn += [step.id for step in others if came_from(step, records, evidence)]
        references = cache(lambda: references_in(self._source.afresh().records()))
        covered = []
        for run in self._runs:
            old = outdated.steps_of(run)
            unread = [step for step in old if step.id not in read]
            misread = [step for step in unread if came_from(step, references(), evidence)]
            if old and (old[-1].id in read or old[-1] in misread):
                self._withdrawn += [s.id for s in misread if is_transcript or s.kind == "prompt"]
                covered.append(run)
        return covered

    def _run_info(self, first: StagedStep) -> Json:
        run = self._run(first.run)
        prompts = (
            staged.label
            for staged in self._staged
            if staged.run == run.id and staged.meta and staged.meta["kind"] == "prompt"
        )
        origin = run.started_by or run.forked_after
        top = self._to.locator.top_of(run.folder)
        info = {
            "format": self._format,
            "agent": run.agent or self._format,
            "model": run.model,
            "title": one_line(run.title, 120) or next(prompts, first.label),
            "folder": top,
            "startedIn": "" if top == normalize_path(run.folder) else run.folder,
            "parent": run.parent,
            "startedBy": origin and self._id(run.parent, origin),
            "origin": one_line(run.origin, 120),
            "isFork": True if run.forked_after else run.is_fork,
            "brief": first.brief if run.parent else "",
        }
        return without_empty(info)


def write_records(store: Store, format_name: str, records: Iterable[Record], now: datetime) -> Node:
    """Store records that come from no file, and give the last step that they make."""
    with import_transaction(store, now, store.graph().counts.nodes) as transaction:
        writer = Writer(transaction, format_name, Source([]))
        writer.write(writer.describe(records))
        if writer.last_id is None:
            raise InputError("The run was forgotten while it was being recorded.")
        return transaction.graph[writer.last_id]
