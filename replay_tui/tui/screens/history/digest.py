"""The keys of History that go from a digest to the evidence of what needs a look."""

from dataclasses import replace

from textual import on

from replay_tui.api.results.digest import Digest
from replay_tui.api.results.history import Group
from replay_tui.api.text import one_line
from replay_tui.tui import highlight
from replay_tui.tui.screens.history.panes import HistoryPanes
from replay_tui.tui.widgets.row_list import RowList


class DigestActions(HistoryPanes):
    _digested: Group | None = None
    _looked_at = -1

    @on(RowList.Moved)
    def _note_digest(self) -> None:
        """Remember whose digest is shown, so that `a` still works once the cursor has left it."""
        if (row := self.steps.row) and row.group:
            self._digested, self._looked_at = row.group, -1

    def action_look_next(self) -> None:
        self.action_look(self._looked_at + 1, wraps=True)

    def action_look(self, index: int, wraps: bool = False) -> None:
        snapshot, group = self.snapshot, self._digested
        if group is None:
            self.tell("Move to the row of the project, or of a day, first.")
            return
        # A run may have been forgotten since the cursor was on the group.
        group = replace(group, runs=tuple(run for run in group.runs if snapshot.has_run(run.id)))

        def show(digest: Digest) -> None:
            count = len(digest.attention)
            if index >= count and not (wraps and count):
                self.tell(f"The digest lists {count or 'nothing'} to look at.")
                return
            self._looked_at = index % count
            concern = digest.attention[self._looked_at]
            title = f"{self._looked_at + 1} of {count}: {one_line(concern.reason, 60)}"
            self.set_highlight(highlight.of_evidence(title, concern.evidence))
            self.steps.go_to(concern.evidence[0])

        self.in_background("look", lambda: snapshot.digest_of(group), show)
