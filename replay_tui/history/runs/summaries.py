"""Summarising runs: each from its own figures, those of its sub-agents, and its checkout."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from threading import RLock
from typing import Any

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.times import epoch_ms
from replay_tui.core.base.version import __version__
from replay_tui.core.graph import runs
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import Check, call_facts
from replay_tui.core.model.records import Usage
from replay_tui.core.repository.checkouts import Checkouts
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store
from replay_tui.history.runs import activity, prices
from replay_tui.history.runs.cache import RunCache
from replay_tui.history.runs.figures import RunFigures, figures_of
from replay_tui.history.runs.prices import Charge
from replay_tui.history.runs.resume import resume_command
from replay_tui.history.runs.summary import RunSummary

# Raise it when a rule changes what is made of the same steps.
_RULES_VERSION = 4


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
                self._all = sorted(found, key=lambda run: (run.is_dated, run.started_at))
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
        """Give what `find` says, as JSON, of each run's end. It is kept as the summaries are."""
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
        """Ask evidence. Runs are listed even if it is damaged, which other commands report."""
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
            self._charges[run] = list(map(Charge._make, rows))
        return self._charges[run]

    def _summarise_all(self) -> list[Json]:
        summaries = map(self.of, self.graph.run_ids())
        return [run.to_json() | {"spells": run.spells} for run in summaries]

    def _summarise(self, run: str) -> RunSummary:
        graph = self.graph
        family = {member: self._own_figures(member) for member in self.family(run)}
        own, figures, charges = family[run], family.values(), self.charges(family)
        parent, is_fork = runs.parent_of(graph, run), runs.is_fork(graph, run)
        is_dated, started_at = runs.is_dated(graph, run), datetime.fromisoformat(own.started_at)
        spells = activity.joined((start, end) for each in figures for start, end in each.spells)
        start = epoch_ms(started_at)
        active_ms = activity.length_of(activity.within(spells, start, start + own.duration_ms))
        changes = [
            (self._place(member, path), added, removed)
            for member, each in family.items()
            for path, (added, removed, _) in each.changes.items()
        ]
        in_project = [change for change in changes if not is_absolute(change[0])]
        usage, format_name = prices.usage_of(charges), runs.run_fact(graph, run, "format")
        resume = resume_command(format_name, run, runs.starting_folder(graph, run))
        return RunSummary(
            id=run,
            title=self.title(run),
            agent=runs.run_fact(graph, run, "agent"),
            model=own.model,
            folder=runs.run_fact(graph, run, "folder"),
            parent=parent,
            is_fork=is_fork,
            started_at=started_at,
            duration_ms=own.duration_ms if is_dated else None,
            steps=sum(each.steps for each in figures),
            tool_calls=sum(each.tool_calls for each in figures),
            failed=sum(each.failed for each in figures),
            tokens=_tokens_of(list(figures), usage) or None,
            files_changed=tuple(sorted({path for path, _, _ in changes})),
            branch=own.branch,
            start_commit=own.commit,
            usage=usage,
            checkout=self.checkouts.of(run),
            is_elsewhere=self.checkouts.is_elsewhere(run),
            last_check=self._last_check(family),
            cost_usd=prices.cost_of(charges),
            unpriced_tokens=prices.unpriced_tokens_of(charges),
            active_ms=active_ms if is_dated else None,
            ended_at=datetime.fromisoformat(own.ended_at) if is_dated else None,
            is_dated=is_dated,
            lines_added=sum(added for _, added, _ in in_project),
            lines_removed=sum(removed for _, _, removed in in_project),
            branches=tuple(sorted({own.branch, *(each.branch for each in charges)} - {""})),
            resume=resume if is_fork or not runs.run_fact(graph, run, "parent") else None,
            spells=tuple(spells) if is_dated else (),
        )

    def _place(self, run: str, path: str) -> str:
        return self.checkouts.paths(run).place(path)

    def _subject_of_call(self, run: str) -> str:
        """Give what a sub-agent was started for, unless the call is a workflow that starts many."""
        graph = self.graph
        call = None if runs.is_fork(graph, run) else runs.starting_call(graph, run)
        return call_facts(graph[call]).subject if call and graph[call].kind == "agent" else ""

    def _last_check(self, family: dict[str, RunFigures]) -> Check | None:
        """Give the last check, unless a file of the project was changed after it."""
        checks = {run: each.last_check for run, each in family.items() if each.last_check}
        if not checks:
            return None
        checker = max(checks, key=lambda run: checks[run][0])
        checked_at, check = checks[checker]
        for run, each in family.items():
            later = (path for path, (_, _, at) in each.changes.items() if at > checked_at)
            changed = each.unchecked if run == checker else later
            if not all(is_absolute(self._place(run, path)) for path in changed):
                return None
        return check


def _tokens_of(family: list[RunFigures], usage: Usage | None) -> int:
    """Count tokens by the responses, since what steps carry depends on where an import ended."""
    if usage is None:
        return sum(each.tokens for each in family)
    # Release 0.1.0 recorded no responses, and perhaps only a part of the run was read since.
    old = sum(each.old_tokens for each in family)
    return sum(each.added_tokens for each in family) + max(usage.tokens, old)


def _from_cache(saved: Json) -> RunSummary:
    restored: Json = {
        **{name: saved[name] or "" for name in ("parent", "checkout", "branch", "start_commit")},
        **{name: tuple(saved[name]) for name in ("files_changed", "branches")},
        "started_at": datetime.fromisoformat(saved["started_at"]),
        "ended_at": saved["ended_at"] and datetime.fromisoformat(saved["ended_at"]),
        "usage": saved["usage"] and Usage(**saved["usage"]),
        "spells": tuple(map(tuple, saved["spells"])),
    }
    return RunSummary(**saved | restored)
