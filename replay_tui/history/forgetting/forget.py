"""Removing a run from every file of the store, in an order that is safe to interrupt."""

import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.transaction import graph_of
from replay_tui.core.model.events import ForgetData
from replay_tui.core.store.detail import searchable_bodies
from replay_tui.core.store.evidence import EvidenceWriter
from replay_tui.core.store.store import Store
from replay_tui.history.forgetting.removal import Forgotten, Removal
from replay_tui.history.runs.cache import discard_run_caches


def preview_forget(store: Store, name: str) -> Forgotten:
    with store.evidence() as evidence:
        return Removal(store, evidence, _find(store, name)).summary(done=False)


def forget(store: Store, name: str, now: datetime) -> Forgotten:
    """Remove a run. If that is cut short at any point, forgetting its id again finishes it."""
    run, private = _find(store, name), store.private()
    with store.lock(), EvidenceWriter(store.evidence_path) as evidence:
        _require_room(store)
        removal = Removal(store, evidence, _find(store, run))
        # The ledgers go first: only the run's steps and evidence tell which words to blank.
        if run in store.graph().run_ids():
            store.ledger().append([removal.log_entry()], now)
            edit = removal.ledger_editor(evidence)
            for each in (store, private):
                if each.ledger_path.exists():
                    each.ledger().rewrite(edit)
            shutil.rmtree(store.cache_folder, ignore_errors=True)
            store.replace_graph(graph_of(removal.document()))
        try:
            searchable = searchable_bodies(evidence, removal.survivors)
            evidence.erase(removal.bodies, searchable, {node.run for node in removal.survivors})
            with EvidenceWriter(private.evidence_path) as private_evidence:
                private_evidence.erase(removal.private_bodies, (), ())
        except ReplayError as error:
            raise ReplayError(
                f"The run's steps are gone, but its evidence is not erased yet. {error} "
                f"Finish with `replay-tui forget {run} --yes`."
            ) from error
        finally:
            # A reader may have cached the run again in the meantime.
            discard_run_caches(store)
    return removal.summary(done=True)


def _find(store: Store, name: str) -> str:
    """Find a run that is in the graph or, by its whole id, one that was forgotten before."""
    logged = store.ledger().about("forget", ForgetData)
    return name if any(name in data.runs for _, data in logged) else find_run(store.graph(), name)


def _require_room(store: Store) -> None:
    """Make sure that there is room to write every file anew. SQLite makes two copies for that.

    It is tried and not asked, since the free space that the system reports ignores quotas.
    """
    size = sum(
        _size_of(each.graph_path) + _size_of(each.ledger_path) + 2 * _size_of(each.evidence_path)
        for each in (store, store.private())
    )
    size += size // 4
    try:
        with tempfile.TemporaryFile(dir=store.folder) as file:
            for start in range(0, size, limits.MIB):
                file.write(bytes(min(limits.MIB, size - start)))
    except OSError as error:
        raise ReplayError(
            f"Forgetting needs {size // 1_000_000 + 1} MB of free space in {store.folder} "
            f"({error.strerror}). Nothing was changed."
        ) from error


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
