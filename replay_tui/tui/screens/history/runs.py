"""The keys of History that filter the run list, and that resume a run."""

from textual import on
from textual.widgets import Input

from replay_tui.tui.screens.history.panes import HistoryPanes
from replay_tui.tui.widgets.history_tree import HistoryTree


class RunActions(HistoryPanes):
    def action_filter(self) -> None:
        self.minimize()
        self.set_highlight(None)
        self.filter_bar.open()

    @on(Input.Changed, "#filter Input")
    def filter_runs(self) -> None:
        """List only the runs that match what is typed. After an error in it, the list stays."""
        text, snapshot = self.filter_bar.field.value, self.snapshot

        def find() -> list[str] | None:
            return [run.id for run in snapshot.find_runs(text)] if text.strip() else None

        def found(runs: list[str] | None) -> None:
            self.filter_bar.show_error("")
            self.steps.list_only(runs)

        self.in_background("filter", find, found, self.filter_bar.show_error)

    @on(Input.Submitted, "#filter Input")
    def _leave_filter_bar(self) -> None:
        self.steps.focus()
        if not self.filter_bar.field.value.strip():
            self.clear_filter()

    @on(HistoryTree.FilterLifted)
    def clear_filter(self) -> None:
        self.workers.cancel_group(self, "filter")
        self.filter_bar.close()
        self.steps.list_only(None)

    def action_resume(self) -> None:
        snapshot, own_run, listed_run = self.snapshot, self.steps.run, self.steps.listed_run
        if not listed_run:
            self.tell("Move to a run, or to one of its steps, first.")
            return

        def look_up() -> tuple[str | None, str]:
            # A fork has a command of its own. A sub-agent is continued through its parent.
            run = own_run if own_run and snapshot.summary(own_run).resume else listed_run
            return snapshot.summary(run).resume, snapshot.resume_note(run)

        def copy(found: tuple[str | None, str]) -> None:
            command, note = found
            if command:
                self.app.copy_to_clipboard(command)
                self.tell(f"Copied: {command}\n{note}".strip(), is_error=bool(note))
            else:
                self.tell(note)

        self.in_background("copy", look_up, copy)
