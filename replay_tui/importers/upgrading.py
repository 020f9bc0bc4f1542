"""Correcting the runs that an older reader imported, where their transcripts are gone.

What a reader passed over was never kept, so only a transcript can bring that back.
"""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.jsontext import encode
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import Record, Step
from replay_tui.core.store.detail import load_detail
from replay_tui.importers.formats import FORMATS
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.reading.source import Source
from replay_tui.importers.writing.copies import step_id
from replay_tui.importers.writing.describe import with_todays_facts
from replay_tui.importers.writing.outdated import came_from, references_in
from replay_tui.importers.writing.placing import Placer, StagedStep
from replay_tui.importers.writing.transaction import ImportTransaction
from replay_tui.importers.writing.writer import Writer

_READ_FROM_KEPT_RECORDS = {known.name: known for known in FORMATS if known.has_whole_records}


def withdraw_quoted_runs(to: ImportTransaction, note: Path) -> Counter[str]:
    """Withdraw the runs that an older reader made wholly of the records that a note quotes."""
    references = references_in(Source([note]).records())
    placer = Placer(to, lambda first: {})
    for run in list(to.outdated.unread):
        steps = to.graph.run_steps(run)
        if all(came_from(step, references, to.evidence) for step in steps):
            for step in steps:
                placer.withdraw(step.id)
            to.outdated.mark_read(to.evidence, run, from_transcript=True)
    return placer.counts


def reread_kept_records(to: ImportTransaction, run: str) -> Counter[str]:
    """Correct a run's steps from what the store kept, and count the corrections."""
    steps = to.outdated.steps_of(run)
    known = _READ_FROM_KEPT_RECORDS.get(run_fact(to.graph, run, "format"))
    counts = _read_again(to, known, steps) if known else None
    if counts is None:
        counts = _add_facts(to, run, steps)
    to.outdated.mark_read(to.evidence, run, from_transcript=False)
    return counts


def _read_again(to: ImportTransaction, known: Format, steps: Sequence[Node]) -> Counter[str] | None:
    """Read the kept records as a transcript, unless they then make steps that the run lacks."""
    details = (load_detail(to.evidence, step, with_files=False) for step in steps)
    references = dict.fromkeys(ref for detail in details for ref in detail.raw_refs)
    with tempfile.TemporaryDirectory() as folder:
        source = Source([Path(folder, "kept.jsonl")])
        with source.path.open("wb") as file:
            for reference in references:
                file.write(encode(to.evidence.get(reference) or "") + b"\n")
        found = {
            step_id(known.name, each.run, each.key)
            for each in known.read(source.afresh())
            if isinstance(each, Step)
        }
        if not found or not found <= {step.id for step in steps}:
            return None
        writer = Writer(to, known.name, source)
        records = _with_stored_words(to, known.name, known.read(source))
        writer.write(writer.describe(records), is_transcript=False)
    return writer.added


def _with_stored_words(
    to: ImportTransaction, format_name: str, records: Iterable[Record]
) -> Iterator[Record]:
    """Keep what the agent said and spent, which is spread over records that were not kept."""
    for record in records:
        if isinstance(record, Step):
            stored = to.graph[step_id(format_name, record.run, record.key)]
            detail = load_detail(to.evidence, stored, with_files=False)
            words = record.text.strip()
            is_part = detail.text.startswith(words) or detail.text.endswith(words)
            text = detail.text if stored.kind == "message" and is_part else record.text
            tokens = stored.number("tokens")
            record = replace(record, text=text, said=detail.said, tokens=tokens)
        yield record


def _add_facts(to: ImportTransaction, run: str, steps: Sequence[Node]) -> Counter[str]:
    """Give each call the check or the refusal that its stored command and output show."""
    placer = Placer(to, lambda first: {})
    project = run_fact(to.graph, run, "folder")
    staged = []
    for step in steps:
        detail = load_detail(to.evidence, step)
        if found := with_todays_facts(step, detail, project):
            label, meta = found
            staged.append(StagedStep(step.id, run, step.created_at, False, label=label, meta=meta))
    placer.place(staged)
    return placer.counts
