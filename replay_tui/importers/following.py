"""`import --follow`: importing again and again, while agents write."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from replay_tui.core.store.store import Store
from replay_tui.importers.finding.finder import Finder, IsLive
from replay_tui.importers.finding.pipes import is_pipe, spooled
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.importing import Import
from replay_tui.importers.report import ImportReport, WarningGroup

_POLL_SECONDS = 0.25
# After this long a silence, a call is shown without its result, which is folded in when it comes.
_PATIENCE_SECONDS = 20


def follow(
    store: Store,
    paths: Sequence[Path],
    format_name: str | None,
    now: Callable[[], datetime],
    from_git: bool = False,
) -> Iterator[ImportReport]:
    """Import four times a second, and yield what each round added.

    It ends only if every path is a closed pipe.
    """
    cache = ScanCache(store)
    told: set[WarningGroup] = set()
    with ExitStack() as cleanup:
        spools = {path: cleanup.enter_context(spooled(path)) for path in paths if is_pipe(path)}
        while True:
            ended = {spool.path for spool in spools.values() if not spool.copying.is_alive()}
            finder = Finder(store.root, cache, format_name, _liveness(ended))
            finder.add(paths, {pipe: spool.path for pipe, spool in spools.items()}, from_git)
            report = Import(store, cache, finder, now()).run()
            untold = tuple(warning for warning in report.warnings if warning not in told)
            yield replace(report, warnings=untold).with_warnings_grouped()
            told.update(report.warnings)
            if paths and not from_git and len(ended) == len(set(paths)):
                return
            time.sleep(_POLL_SECONDS)


def _liveness(ended: set[Path]) -> IsLive:
    """Make the test of whether files may still grow. The copies of closed pipes do not."""

    def is_live(paths: Sequence[Path]) -> bool:
        states = [path.stat() for path in paths]
        is_recent = time.time() - max(state.st_mtime for state in states) < _PATIENCE_SECONDS
        return paths[0] not in ended and (is_recent or not states[0].st_size)

    return is_live
