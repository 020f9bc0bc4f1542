"""Following changes out of the working tree: staged, committed, pushed, published."""

from collections.abc import Iterator

from replay_tui.core.deeds import Deed
from replay_tui.core.effects import Effect
from replay_tui.core.paths import is_absolute, is_within
from replay_tui.impact.grades import Reason
from replay_tui.impact.trail import Trace
from replay_tui.impact.uses import because, name_of

_NOTHING_DONE = ("nothing to commit", "no changes added to commit", "Everything up-to-date")


class Escapes:
    """A person's own commits are not in a transcript, so in doubt a change has left."""

    def __init__(self) -> None:
        self._unstaged: list[Trace] = []
        self._staged: list[Trace] = []
        self._unpushed: list[Trace] = []
        self._unproposed: list[Trace] = []
        self._unpublished: list[Trace] = []
        self._has_staged_others = False
        self._was_left_out = False

    @property
    def is_pending(self) -> bool:
        return bool(self._unstaged or self._staged or self._unpushed)

    def changed(self, traces: list[Trace]) -> None:
        inside = [trace for trace in traces if not is_absolute(trace.path)]
        self._unstaged += inside
        self._unpublished += inside

    def committed(self, trace: Trace) -> None:
        self._unpushed.append(trace)

    def is_committed(self, path: str) -> bool:
        return any(trace.path == path for trace in (*self._unpushed, *self._unproposed))

    def discard(self, path: str) -> None:
        for traces in (self._unstaged, self._staged):
            traces[:] = [trace for trace in traces if trace.path != path]

    def follow(self, deed: Deed) -> list[Reason]:
        """Must be told of every step, in order."""
        return [reason for effect in deed.effects for reason in self._follow(effect, deed)]

    def _follow(self, effect: Effect, deed: Deed) -> Iterator[Reason]:
        verb, carried = "", []
        did_nothing = any(sign in deed.output for sign in _NOTHING_DONE) and len(deed.effects) == 1
        if effect.verb == "stage":
            staged = self._stage(effect.paths)
            for trace in () if deed.does("commit") else staged:
                yield because("likely", "stages", f"stages {name_of(trace.path)}", trace)
        elif effect.verb == "commit" and not did_nothing:
            verb, carried = "commits", self._commit(effect.paths)
        elif effect.verb == "push" and not did_nothing:
            verb, carried = "pushes", self._push()
        elif effect.verb == "propose":
            self._push()
            verb, carried, self._unproposed = "opens a pull request with", self._unproposed, []
        elif effect.verb == "publish":
            verb = "publishes"
            carried = [t for t in self._unpublished if _is_in(t, effect.paths)]
        for trace in carried:
            detail = f"{verb} {name_of(trace.path) or 'its commit'}"
            yield because("escaped", effect.verb, detail, trace, deed.detail.command)

    def _stage(self, places: tuple[str, ...]) -> list[Trace]:
        staged = [trace for trace in self._unstaged if _is_in(trace, places)]
        self._unstaged = [trace for trace in self._unstaged if not _is_in(trace, places)]
        self._staged += staged
        self._has_staged_others = True
        return staged

    def _commit(self, places: tuple[str, ...]) -> list[Trace]:
        self._stage(places or (() if self._has_staged_others else (".",)))
        carried, self._staged = self._staged, []
        self._unpushed += carried
        self._has_staged_others, self._was_left_out = False, bool(self._unstaged)
        return carried

    def _push(self) -> list[Trace]:
        if not self._unpushed and not self._was_left_out:
            self._commit((".",))
        carried, self._unpushed = self._unpushed, []
        self._unproposed += carried
        return carried


def _is_in(trace: Trace, places: tuple[str, ...]) -> bool:
    return any(is_within(trace.path, place) for place in places)
