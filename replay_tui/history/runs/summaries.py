"""Runs' summaries and priced responses, computed on demand and cached between commands."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from threading import RLock
from typing import Any

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.version import __version__
from replay_tui.core.graph import runs
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import call_facts
from replay_tui.core.model.records import Usage
from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.core.store.evidence import Evidence, StoredResponse
from replay_tui.core.store.store import Store
from replay_tui.history.runs import prices
from replay_tui.history.runs.cache import RunCache
from replay_tui.history.runs.family import summarise
from replay_tui.history.runs.figures import RunFigures, figures_of
from replay_tui.history.runs.prices import Charge
from replay_tui.history.runs.summary import RunSummary, by_start

# Raise it when the same steps give other figures, or when the form of a cached value changes.
_RULES_VERSION = 5


class RunSummaries:
    """Gives the summaries and the priced responses of one graph's runs. Any thread may ask.

    Only the runs that have changed since the cache was written are read and priced again.
    """

    def __init__(self, store: Store, graph: Graph) -> None:
        self.graph, self._store = graph, store
        self.checkouts = Checkouts(store, graph)
        self._figures_cache = RunCache(store, "figures")
        self._charges_cache = RunCache(store, "charges")
        self._summaries_cache = RunCache(store, "summaries")
        self._endings_cache = RunCache(store, "endings")
        self._evidence: Evidence | None = None
        self._charges: dict[str, list[Charge]] = {}
        self._made: dict[str, RunSummary] = {}
        self._all: list[RunSummary] | None = None
        self._is_evidence_damaged = False
        self._lock = RLock()

    def of(self, run: str) -> RunSummary:
        if run not in self._made:
            with self._reading():
                self._made[run] = self._summarise(run)
        return self._made[run]

    def oldest_first(self) -> list[RunSummary]:
        with self._reading():
            if self._all is None:
                key = self._key_of_all
                found = map(_from_cache, self._summaries_cache.get(key, self._summarise_all))
                self._all = sorted(found, key=by_start)
                self._made.update((run.id, run) for run in self._all)
                if not self._is_evidence_damaged:
                    self._figures_cache.save(self._keys.values(), self.graph)
                    self._charges_cache.save(self._keys.values(), self.graph)
                    self._summaries_cache.save([key], self.graph)
            return list(self._all)

    def title(self, run: str) -> str:
        """Give a run's title, without the work of pricing it."""
        with self._reading():
            return self._subject_of_call(run) or self._own_figures(run).title or run

    def family(self, run: str) -> list[str]:
        """List the run, and then all that descend from it."""
        return runs.with_descendants(run, self._children)

    def charges(self, of_runs: Iterable[str]) -> list[Charge]:
        """List these runs' own responses with their costs, each once."""
        wanted = list(of_runs)
        with self._reading():
            # A digest asks for those of the whole history several times over.
            if self._all is not None and wanted == [run.id for run in self._all]:
                return list(self._all_charges)
            return self._charges_of(wanted)

    def endings(self, of_runs: Iterable[str], find: Callable[[str], Any]) -> list[Any]:
        """Give the result of `find` for each run. It must be JSON, and is cached on disk."""
        with self._reading():
            keys = {run: f"{self._key_of_all}:{key}" for run, key in self._keys.items()}
            found = [self._endings_cache.get(keys[run], partial(find, run)) for run in of_runs]
            if not self._is_evidence_damaged:
                self._endings_cache.save(keys.values(), self.graph)
            return found

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Take the lock, and let all reads under it share one connection to evidence."""
        with self._lock:
            if self._evidence is not None:
                yield
                return
            with self._store.evidence() as self._evidence:
                try:
                    yield
                finally:
                    self._evidence = None

    @cached_property
    def _key_of_all(self) -> str:
        return content_hash(self._keys, self.graph.text.edge_count, self.checkouts.fingerprint())

    @cached_property
    def _all_charges(self) -> list[Charge]:
        return self._charges_of(run.id for run in self.oldest_first())

    def _charges_of(self, of_runs: Iterable[str]) -> list[Charge]:
        return prices.each_once([each for run in of_runs for each in self._own_charges(run)])

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        return runs.sub_runs(self.graph)

    @cached_property
    def _keys(self) -> dict[str, str]:
        """Hash, for each run, all that its own figures and charges are made from."""
        learned = self._read(Evidence.learned_fingerprints)
        versions = __version__, _RULES_VERSION, prices.price_list_version()
        common = content_hash(
            versions, self._store.evidence_path.exists(), self._is_evidence_damaged
        )
        checksums = self.graph.run_checksums()
        return {
            run: content_hash(common, run, checksums[run], learned.get(run)) for run in checksums
        }

    def _read(self, query: Callable[[Evidence], Any]) -> Any:
        """Query evidence. If it is damaged, treat it as empty: other commands report that."""
        try:
            assert self._evidence is not None
            return query(self._evidence)
        except ReplayError:
            self._is_evidence_damaged = True
            return query(Evidence(self._store.cache_folder / "no evidence"))

    def _own_figures(self, run: str) -> RunFigures:
        make = partial(self._read, lambda evidence: figures_of(self.graph, evidence, run))
        return RunFigures._make(self._figures_cache.get(self._keys[run], make))

    def _own_charges(self, run: str) -> list[Charge]:
        def price(evidence: Evidence) -> list[Charge]:
            began = runs.first_step_of(self.graph, run).created_at
            return [prices.charge_for(each, began) for each in evidence.responses_of(run)]

        if run not in self._charges:
            rows = self._charges_cache.get(self._keys[run], partial(self._read, price))
            self._charges[run] = [Charge(StoredResponse._make(row), cost) for row, cost in rows]
        return self._charges[run]

    def _summarise_all(self) -> list[Json]:
        summaries = map(self.of, self.graph.run_ids())
        return [run.to_json() | {"intervals": run.intervals} for run in summaries]

    def _summarise(self, run: str) -> RunSummary:
        family = {member: self._own_figures(member) for member in self.family(run)}
        charges = self.charges(family)
        return summarise(self.graph, self.checkouts, run, self.title(run), family, charges)

    def _subject_of_call(self, run: str) -> str:
        """Give what a sub-agent was started for, unless the call is a workflow that starts many."""
        graph = self.graph
        call = None if runs.is_fork(graph, run) else runs.starting_call(graph, run)
        return call_facts(graph[call]).subject if call and graph[call].kind == "agent" else ""


def _from_cache(saved: Json) -> RunSummary:
    restored: Json = {
        **{name: saved[name] or "" for name in ("parent", "checkout", "branch", "start_commit")},
        **{name: tuple(saved[name]) for name in ("files_changed", "branches")},
        "started_at": datetime.fromisoformat(saved["started_at"]),
        "ended_at": saved["ended_at"] and datetime.fromisoformat(saved["ended_at"]),
        "usage": saved["usage"] and Usage(**saved["usage"]),
        "intervals": tuple(map(tuple, saved["intervals"])),
    }
    return RunSummary(**saved | restored)
