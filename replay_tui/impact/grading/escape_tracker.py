"""Following changes out of the working tree: staged, committed, pushed, published."""

from collections.abc import Iterator
from posixpath import basename

from replay_tui.core.base.paths import is_absolute, is_within
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.effects import Effect
from replay_tui.impact.grading.change_set import Trace
from replay_tui.impact.grading.dependencies import because
from replay_tui.impact.grading.grades import Reason

_CARRIES = {
    "commit": "commits",
    "push": "pushes",
    "propose": "its pull request carries",
    "publish": "deploys or publishes",
}


class EscapeTracker:
    """Tracks which changes in one checkout are staged, committed and pushed.

    A person's own commits are in no transcript, so when in doubt, a change counts as committed.
    """

    def __init__(self) -> None:
        self._unstaged: list[Trace] = []
        self._staged: list[Trace] = []
        self._last_commit: list[Trace] = []
        self._committed: list[Trace] = []
        self._publishable: list[Trace] = []
        # By destination: how many of `_committed` have been sent there.
        self._sent: dict[str, int] = {}
        self._has_staged = False
        self._was_left_out = False

    @property
    def is_pending(self) -> bool:
        """Tell whether any change is not pushed yet."""
        return bool(self._unstaged or self._staged or self._committed[self._sent.get("push", 0) :])

    def changed(self, traces: list[Trace]) -> None:
        inside = [trace for trace in traces if not is_absolute(trace.path)]
        self._unstaged += inside
        self._publishable += inside

    def committed(self, trace: Trace) -> None:
        self._committed.append(trace)

    def is_committed(self, path: str) -> bool:
        return any(trace.path == path for trace in self._committed)

    def discard(self, path: str) -> None:
        for traces in (self._unstaged, self._staged):
            _take(traces, (path,))

    def follow(self, action: Action) -> list[Reason]:
        """Give a reason for each change that an action stages or sends. Call it in order."""
        return [reason for effect in action.effects for reason in self._follow(effect, action)]

    def _follow(self, effect: Effect, action: Action) -> Iterator[Reason]:
        carried: list[Trace] = []
        match effect.verb:
            case "stage":
                staged = self._stage(effect.paths)
                for trace in () if action.does("commit") else staged:
                    yield because("likely", "stages", f"stages {basename(trace.path)}", trace)
            case "unstage":
                self._unstaged += _take(self._staged, effect.paths)
            case "uncommit":
                self._uncommit()
            case "commit":
                carried = self._commit(effect.paths)
            case "push" | "propose":
                carried = self._send(effect)
            case "publish":
                carried = _take(list(self._publishable), effect.paths)
        for trace in carried:
            detail = f"{_CARRIES[effect.verb]} {basename(trace.path) or 'its commit'}"
            yield because("escaped", effect.verb, detail, trace, action.detail.command)

    def _stage(self, places: tuple[str, ...]) -> list[Trace]:
        staged = _take(self._unstaged, places)
        self._staged += staged
        self._has_staged = True
        return staged

    def _commit(self, places: tuple[str, ...]) -> list[Trace]:
        self._stage(places or (() if self._has_staged else (".",)))
        self._last_commit, self._staged = self._staged, []
        self._committed += self._last_commit
        self._has_staged, self._was_left_out = False, bool(self._unstaged)
        return self._last_commit

    def _uncommit(self) -> None:
        del self._committed[len(self._committed) - len(self._last_commit) :]
        self._sent = {
            destination: min(n, len(self._committed)) for destination, n in self._sent.items()
        }
        self._staged, self._last_commit = self._staged + self._last_commit, []

    def _send(self, effect: Effect) -> list[Trace]:
        """Give what a push carries. One to another branch, or a merge, carries all again."""
        if not self._committed and not self._was_left_out:
            self._commit((".",))
        destination = effect.destination or effect.verb
        carried = self._committed[self._sent.get(destination, 0) :]
        self._sent |= dict.fromkeys((destination, "push"), len(self._committed))
        return carried


def _take(traces: list[Trace], places: tuple[str, ...]) -> list[Trace]:
    """Remove from the list the traces within the places, and give them."""
    is_in = [any(is_within(trace.path, place) for place in places) for trace in traces]
    taken = [trace for trace, inside in zip(traces, is_in, strict=True) if inside]
    traces[:] = [trace for trace, inside in zip(traces, is_in, strict=True) if not inside]
    return taken
