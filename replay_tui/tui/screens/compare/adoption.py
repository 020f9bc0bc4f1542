"""Adopting Compare's candidate, and rolling an adoption back. A person confirms both."""

import getpass
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from rich.text import Text

from replay_tui.api.results.loop import Report, setting_changes
from replay_tui.api.results.memory import Event
from replay_tui.api.text import one_line
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.adoption import adopted_text, adoption_text
from replay_tui.tui.screens.compare.report_view import ReportView
from replay_tui.tui.state import State
from replay_tui.tui.themes import palette_of


class _Adopted(NamedTuple):
    report: Report
    event: Event


class AdoptionActions(ReportView):
    def __init__(self) -> None:
        super().__init__()
        self.is_adopting = False
        self.adopted: _Adopted | None = None
        """The adoption that is shown in place of a report, until the next replay."""

    def adoption_stands(self, state: State) -> bool:
        """Tell whether the adoption that is shown is still the latest."""
        shown, latest = self.adopted, state.last_adoption
        return bool(shown and latest and shown.event.event_id == latest.event_id)

    def show_adoption(self) -> None:
        if self.is_adopting:
            self.show_notice("Adopting…", "Checking that the replay still gives the same result.")
        elif self.adopted:
            about = adopted_text(self.adopted.report, palette_of(self.app))
            self.show_notice("✓ Adopted", about, ("B", "Roll it back"), ("q", "Quit"))

    def confirm_adoption(self) -> None:
        report = self.report
        if report is None or not setting_changes(report.incumbent.config, report.candidate.config):
            self.tell("The candidate is the same as the policy. c changes it.")
        else:
            about = adoption_text(report, palette_of(self.app))
            self._confirm("Adopt this candidate?", about, "adopt", partial(self._adopt, report))

    def _adopt(self, report: Report, by: str) -> None:
        def adopted(event: Event) -> None:
            self.is_adopting, self.adopted = False, _Adopted(report, event)
            self.show_adoption()

        def refused(message: str) -> None:
            self.is_adopting = False
            self.tell_error(message)
            if self.request:
                self.replay(self.request)

        self.workers.cancel_group(self, "replay")
        self.is_adopting = True
        self.show_adoption()
        self.write(partial(self.project.loop.adopt, report, by=by), adopted, refused)

    def action_rollback(self) -> None:
        loop, adoption = self.project.loop, self.state.last_adoption

        def roll_back(by: str) -> None:
            self.write(partial(loop.rollback, by=by), lambda event: self.tell(event.summary))

        if self.state.ledger_error:
            self.tell_error(self.state.ledger_error)
        elif adoption is None:
            self.tell("No adoption is left to roll back.")
        else:
            about = Text(one_line(f"{adoption.summary} By {adoption.actor}.", 600))
            self._confirm("Roll this back?", about, "roll back", roll_back)

    def _confirm(self, title: str, about: Text, verb: str, then: Callable[[str], None]) -> None:
        """Ask who decides, and pass the name on unless the person backs out."""

        def answered(by: str | None) -> None:
            if by is not None:
                then(by)

        name = ""
        with suppress(OSError, KeyError):
            name = getpass.getuser()
        about = Text.assemble(about, ("\n\nRecorded as decided by:", palette_of(self.app).muted))
        self.app.push_screen(InputDialog(title, about, "Your name", verb, name), answered)
