"""Nova CI-Rescue: a `trace.jsonl` of events. Its calls are test runs and patches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.records import Record, Result, Run, Step
from replay_tui.importers.formats.interface import Format, own_folder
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
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

NAME = "nova"

_TEST_RUNS = ("test_discovery", "test_results", "run_tests_complete")
_PATCHES = ("patch_applied", "patch_error", "patch_rejected", "preflight_failed")
_PLANS = ("planner", "planner_complete")
_REMARKS = {
    "critic_approved": "The critic approved the patch",
    "critic_rejected": "The critic rejected the patch",
    "actor_failed": "No patch was made",
    "completion": "Ended",
    "interrupted": "Interrupted",
    "error": "Error",
}
_REASONS = ("error_details", "safety_message", "reason", "error", "status")


def recognises(record: Json) -> bool:
    if "ts" not in record and "timestamp" not in record:
        return False
    if record.get("event") == "start":
        return "repo_path" in record and "run_id" in record
    return record.get("event") == "test_discovery" and "failing_tests" in object_at(record, "data")


def read(source: Source) -> Iterator[Record]:
    run = ""
    for position, record in enumerate(source.records()):
        event, data = text_at(record, "event"), object_at(record, "data")
        if event == "start" or not run:
            run = text_at(record, "run_id") or content_hash(record)
            yield Run(id=run, title="Fix the failing tests", folder=text_at(record, "repo_path"))
        at = time_at(record, "ts") or time_at(record, "timestamp")
        key = f"{event}@{at or position}"
        step = Step(run=run, key=key, kind="message", at=at, raw=record)
        if not event:
            source.warn("A record was skipped: it names no event.")
        elif event == "run_start":
            yield Run(id=run, model=text_at(data, "model"), folder=text_at(data, "repo"))
        elif event in _TEST_RUNS:
            yield from _test_run(_once(step, "tests", data), data)
        elif event in _PATCHES:
            yield from _patch(_once(step, "patch", data), event, data, source.path.parent)
        elif event in _PLANS:
            yield replace(step, text=_plan(data))
        elif event in _REMARKS:
            reason = first_text(data, *_REASONS)
            reason = reason if " " in reason else reason.replace("_", " ")
            yield replace(step, text=_REMARKS[event] + (f": {reason}" if reason else ""))
        else:
            warn_if_unread(source, record)


def _once(step: Step, action: str, data: Json) -> Step:
    """Key a step by its action and iteration, so that it is stored once.

    An iteration patches once and tests once, though two layers of Nova may each log that.
    """
    iteration = integer_at(data, "iteration")
    return replace(step, key=f"{action} {iteration}") if iteration else step


def _plan(data: Json) -> str:
    plan = data.get("plan")
    if not isinstance(plan, dict):
        return f"Plan: {content_text(plan) or 'not recorded'}"
    return "\n- ".join([f"Plan: {text_at(plan, 'approach')}", *texts_at(plan, "steps")])


def _test_run(step: Step, data: Json) -> Iterator[Record]:
    tests = objects_at(data, "failing_tests")
    counts = (
        integer_at(data, "total_failures"),
        integer_at(data, "failures_after"),
        integer_at(data, "metrics", "total_failures"),
        len(tests) or None,
    )
    failures = next((count for count in counts if count is not None), None)
    lines = [
        f"FAILED {text_at(t, 'file')}::{text_at(t, 'name')}\n{text_at(t, 'short_traceback')}\n"
        for t in tests
    ]
    lines += [f"FAILED {name}" for name in texts_at(data, "tests_still_failing")]
    if failures is not None:
        lines.append(f"{failures} failed")
    files = tuple(text_at(test, "file") for test in tests)
    yield replace(step, kind="command", tool="run_tests", subject="the test suite", reads=files)
    failed = None if failures is None else failures > 0
    yield Result(run=step.run, key=step.key, failed=failed, output="\n".join(lines))


def _patch(step: Step, event: str, data: Json, folder: Path) -> Iterator[Record]:
    failed = event != "patch_applied" or dig(data, "success") is False
    files = texts_at(data, "changed_files") or texts_at(data, "files_changed")
    number = integer_at(data, "step_number") or integer_at(data, "step")
    edits = _saved_patch(folder, number) or [Edit(path) for path in files]
    yield replace(step, kind="edit", tool="apply_patch", edits=tuple(edits))
    output = first_text(data, *_REASONS) or ("The patch was not applied." if failed else "")
    yield Result(run=step.run, key=step.key, failed=failed, output=output)


def _saved_patch(folder: Path, number: int | None) -> list[Edit]:
    """Read the edits from the patch that Nova saves beside its trace, which names only files."""
    for path in (folder / f"patches/step-{number}.patch", folder / f"diffs/step-{number}.diff"):
        with suppress(OSError):
            if path.is_file() and not path.is_symlink() and path.stat().st_size < limits.BODY_BYTES:
                return parse_patch(path.read_text(encoding="utf-8", errors="replace"))
    return []


FORMAT = Format(NAME, recognises, read, side_inputs=own_folder)
