"""The part of Fixes that offers commits from git, to record or dismiss with one key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from replay_tui.api.results.impact import DEFAULT_LIMIT, Suggestion
from replay_tui.api.results.nodes import Fix
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.render.suggestions import SuggestionPage, suggestion_row
from replay_tui.tui.screens.view import View
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.page_pane import PagePane

T = TypeVar("T")
SUGGESTION_KEYS = [
    Binding("a", "record_commit", "record as a fix", id="record_commit"),
    Binding("d", "dismiss_commit", "dismiss", tooltip="dismiss a commit", id="dismiss_commit"),
    Binding("u", "restore_commit", "undo", tooltip="undo a dismissal", id="restore_commit"),
    Binding("m", "more_commits", "more", tooltip="look for older commits", id="more_commits"),
    Binding("escape", "stop_search", "stop", tooltip="stop looking in git", id="stop_search"),
    Binding("s", "switch(True)", "commits", tooltip="the suggested commits", id="suggestions"),
    Binding("s", "switch(False)", "fixes", tooltip="back to the fixes", id="leave_suggestions"),
]


@dataclass
class _Found(Message):
    suggestion: Suggestion


class SuggestionsView(View):
    """Searches git while it is the screen in view, and shows each suggestion as it is found."""

    def compose_suggestions(self) -> ComposeResult:
        self.suggestions = ItemList[Suggestion]("suggestions", suggestion_row, _commit_of)
        self.commit = PagePane(id="commit")
        self.is_searching = False
        self._found: dict[str, Suggestion] = {}
        self._handled: set[str] = set()
        """The commits recorded or dismissed here. Their writes may still be queued."""
        self._dismissed: list[Suggestion] = []
        self._limit, self._has_more, self._is_stopped = DEFAULT_LIMIT, False, False
        self._described: Suggestion | None = None
        self._error = ""
        self._next_after_record: Suggestion | None = None
        yield from (self.suggestions, self.commit)

    def choose_panes(self) -> None:
        """Choose between the panes and a notice, now that the suggestions have changed."""
        raise NotImplementedError

    def show_fix(self, fix: Fix) -> None:
        """Go to a fix that has just been recorded from a commit."""
        raise NotImplementedError

    @property
    def is_suggesting(self) -> bool:
        return self.has_class("-suggesting")

    @property
    def can_find_more(self) -> bool:
        return not self.is_searching and (self._has_more or self._is_stopped)

    @property
    def has_moved_on(self) -> bool:
        """Tell whether the cursor has left the row that it was on after the latest recording."""
        return self._next_after_record not in (None, self.suggestions.item)

    def set_suggesting(self, is_suggesting: bool) -> None:
        if is_suggesting != self.is_suggesting:
            self.minimize()
            self.set_class(is_suggesting, "-suggesting")
            self.query_one("#suggestions" if is_suggesting else "#items").focus()
            self.refresh_bindings()
            self.describe_commit()

    def on_screen_resume(self) -> None:
        if not self._is_stopped:
            self._search()

    def on_screen_suspend(self) -> None:
        self.workers.cancel_group(self, "suggest")

    def _search(self) -> None:
        snapshot, limit = self.snapshot, self._limit

        def search() -> tuple[list[Suggestion], bool, int]:
            if not snapshot.has_repository():
                return [], False, 0
            with snapshot.suggester(stop_if_cancelled) as suggester:
                found = []
                for suggestion in islice(suggester.waiting(None), limit):
                    stop_if_cancelled()
                    found.append(suggestion)
                    self.post_message(_Found(suggestion))
                return found, suggester.has_more, len(suggester.unread)

        def finish(found: list[Suggestion], has_more: bool, unread: int) -> None:
            self._found = {_commit_of(each): each for each in found}
            self._has_more = has_more
            end(f"This clone lacks the files of {count_of(unread, 'commit')}." if unread else "")

        def end(error: str) -> None:
            self.is_searching, self._error = False, error
            self.list_suggestions()

        self.is_searching, self._is_stopped = True, False
        self.in_background("suggest", search, lambda answer: finish(*answer), end)
        self.list_suggestions()

    @on(_Found)
    def _take(self, found: _Found) -> None:
        if self.is_searching:
            self._found[_commit_of(found.suggestion)] = found.suggestion
            self.list_suggestions()

    @property
    def has_suggestions(self) -> bool:
        """Tell whether the pane has something to show, or to say."""
        return bool(
            self.suggestions.rows
            or self._dismissed
            or self._has_more
            or self._is_stopped
            or self._error
        )

    def list_suggestions(self) -> None:
        snapshot, pane = self.snapshot, self.suggestions
        gone = self._handled | {fix.text("commit") for fix in snapshot.fixes()}
        rows = [
            each
            for commit, each in self._found.items()
            if commit not in gone and all(step_id in snapshot for step_id in each.steps)
        ]
        pane.show(sorted(rows, key=lambda each: each.commit.committed_at, reverse=True))
        pane.border_title = f"Suggested from git ({len(rows)})"
        pane.border_subtitle = Content(self._status())
        pane.placeholder = "Looking through git…" if self.is_searching else "No commit is waiting."
        self.set_class(self.has_suggestions, "-has-suggestions")
        self.refresh_bindings()
        self.choose_panes()

    def _status(self) -> str:
        if self.is_searching:
            return "looking… esc stops"
        if self._is_stopped:
            return "stopped · m continues"
        more = f"the newest {self._limit} · m finds more" if self._has_more else ""
        return " · ".join(filter(None, (one_line(self._error), more)))

    def describe_commit(self) -> None:
        suggestion = self.suggestions.item if self.is_suggesting else None
        if suggestion == self._described:
            return
        self._described = suggestion
        self.commit.border_title = f"Commit {_commit_of(suggestion)[:8]}" if suggestion else ""
        if suggestion:
            read = partial(SuggestionPage.read, self.snapshot, suggestion)
            self.in_background("commit", read, lambda page: self.commit.show(page.draw))
        else:
            self.workers.cancel_group(self, "commit")
            self.commit.show(lambda palette: ())

    def action_switch(self, to_suggestions: bool) -> None:
        if to_suggestions and not (self.has_suggestions or self.is_searching):
            self.tell("No other commit looks like a fix of a recorded step.")
        else:
            self.set_suggesting(to_suggestions)

    def action_stop_search(self) -> None:
        self.workers.cancel_group(self, "suggest")
        self.is_searching, self._is_stopped = False, True
        self.list_suggestions()

    def action_more_commits(self) -> None:
        self._limit += 0 if self._is_stopped else DEFAULT_LIMIT
        self._search()

    def action_record_commit(self) -> None:
        if suggestion := self.suggestions.item:
            self.tell("Recording it, and finding what rests on its step…")
            self._decide(suggestion, self.project.triage.record_commit, self.show_fix)
            self._next_after_record = self.suggestions.item

    def action_dismiss_commit(self) -> None:
        if suggestion := self.suggestions.item:
            self._dismissed.append(suggestion)
            said = f"Dismissed {_commit_of(suggestion)[:8]}. u undoes it."
            self._decide(suggestion, self.project.triage.dismiss_commit, lambda _: self.tell(said))

    def action_restore_commit(self) -> None:
        def restored(suggestion: Suggestion) -> None:
            self._put_back(suggestion)
            self.suggestions.seek(suggestion.__eq__, 0)

        if not self._dismissed:
            self.tell("No commit has been dismissed since the explorer was opened.")
            return
        last = self._dismissed.pop()
        restore = partial(self.project.triage.restore_commit, _commit_of(last))
        self.write(restore, lambda _: restored(last))

    def _decide(
        self, suggestion: Suggestion, write: Callable[[str], T], then: Callable[[T], object]
    ) -> None:
        """Take the row away at once, so that the next key is about the next commit."""

        def refused(message: str) -> None:
            self._put_back(suggestion)
            self.tell_error(message)

        self._handled.add(_commit_of(suggestion))
        self.write(partial(write, _commit_of(suggestion)), then, refused)
        self.list_suggestions()

    def _put_back(self, suggestion: Suggestion) -> None:
        self._handled.discard(_commit_of(suggestion))
        self._found[_commit_of(suggestion)] = suggestion
        self.list_suggestions()


def _commit_of(suggestion: Suggestion) -> str:
    return suggestion.commit.id
