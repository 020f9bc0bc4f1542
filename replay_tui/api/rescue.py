"""`project.rescue`: joins the agent to the store, to the importers' writer and to memory."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from replay_tui.api.glyphs import glyph_of
from replay_tui.api.memory import Memory
from replay_tui.core.base.errors import InputError, ReplayError
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import format_time
from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.core.execution.settings import load_environment_settings
from replay_tui.core.model.nodes import Node
from replay_tui.core.model.records import Record, Run
from replay_tui.core.store.store import Store
from replay_tui.importers.writing.writer import write_records
from replay_tui.memory.wording import analogue_facts
from replay_tui.rescue.files.worktree import own_worktree, preflight
from replay_tui.rescue.journal import Journal
from replay_tui.rescue.outcome import Rescued, how_to_apply
from replay_tui.rescue.repair import Repair, RepairSetup
from replay_tui.rescue.settings import DEFAULT_FILE, load_settings


def rescue(
    store: Store,
    now: Callable[[], datetime],
    folder: Path,
    config: Path | None,
    flags: Json,
    sandbox: bool,
    tools: Sequence[Any],
    progress: Callable[[str], None],
) -> Rescued:
    """Rescue the project in `folder`. `flags` are settings that win over those in `config`."""
    top = preflight(folder)
    if (top / ".gitmodules").exists():
        progress(
            "warning: Submodules are empty in the rescue's worktree. Tests that need one fail."
        )
    places = (each / DEFAULT_FILE for each in (folder, *folder.parents) if each.is_relative_to(top))
    config = config or next((path for path in places if path.exists()), None)
    settings = load_settings(config, flags, progress)
    if sandbox and (obstacle := why_no_sandbox()):
        way_out = "--no-sandbox runs the model's code without that."
        raise ReplayError(
            f"The tests cannot be isolated: {obstacle}. {way_out}", "rescue.no_sandbox"
        )

    def write(records: Sequence[Record]) -> Node:
        step = write_records(store, "rescue", records, now())
        progress(f"{glyph_of(step)} {step.label}")
        return step

    memory = Memory(store, now)
    is_inside = config and config.resolve().is_relative_to(folder)
    # The agent must not rewrite the settings that limit it.
    blocked = [config.resolve().relative_to(folder).as_posix()] if config and is_inside else []
    environment, root = load_environment_settings(store), store.root.resolve()
    if root.is_relative_to(top):
        environment = environment.seen_from(folder, root)
    recall = partial(_similar_cases, memory)
    setup = RepairSetup(
        folder, settings, environment, store.folder, sandbox, blocked, tools, recall
    )
    with own_worktree(folder, top, f"rescue-{now():%Y%m%d-%H%M%S}") as worktree:
        run_id = content_hash("rescue", format_time(now()), store.graph().last_id, worktree.branch)
        run = Run(
            id=run_id,
            agent="rescue",
            model=settings.model or "",
            title="Rescue the failing tests",
            folder=str(folder),
        )
        journal = Journal(store, run, write, now)
        repair = Repair(setup, worktree, journal)
        try:
            result = repair.run()
        except (KeyboardInterrupt, InputError) as error:
            with suppress(ReplayError):
                kept = "only a partial repair" if repair.kept else "nothing"
                journal.say("message", f"Stopped, and {kept} was kept. {error}")
            if repair.kept:
                progress(how_to_apply(run_id))
            raise
    if result.outcome != "environment_error":
        _remember(memory, repair.audit, result)
    return result


def _similar_cases(memory: Memory, text: str) -> list[str]:
    """Describe, for the prompt, the earlier cases that memory finds most like a failure."""
    lines = []
    for analogue in memory.recall(text=text, limit=3):
        lines.append(f"- historical_context: {one_line(analogue.audit.title)}")
        lines += [f"  {name}: {one_line(value)}" for name, value in analogue_facts(analogue)]
    return ["\n".join(lines)] if lines else []


def _remember(memory: Memory, seen: Json, result: Rescued) -> None:
    """Record an audit: the failure that was `seen`, if any, and how the rescue ended."""
    about = {
        "audit_id": f"rescue-{result.run[:8]}",
        "subject": {"kind": "rescue", "id": result.run},
        "target_type": "test",
    }
    ending = {
        "summary": f"{result.outcome}: {result.reason}",
        "data": {"outcome": result.outcome, "branch": result.branch},
    }
    if result.outcome == "fixed":
        ending |= {"event_type": "resolution", "resolution": "fixed"}
    first = (
        [about | seen | {"event_type": "observation", "claim_level": "CONFIRMED"}] if seen else []
    )
    memory.record([*first, about | {"event_type": "observation"} | ending])
