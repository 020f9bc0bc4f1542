"""The ways to a candidate in Compare: its form, a rule, a suggestion, and the one before."""

from collections.abc import Callable

from replay_tui.api.results.loop import Draft, ReplayRequest, Suggestion
from replay_tui.tui.dialogs.candidate_form import CandidateForm
from replay_tui.tui.dialogs.rule_form import NEW_RULE, RuleForm
from replay_tui.tui.dialogs.suggested_candidates import SuggestedCandidates
from replay_tui.tui.screens.view import View


class CandidateActions(View):
    def __init__(self) -> None:
        super().__init__()
        self.request: ReplayRequest | None = None
        """What the report on the screen was made from."""
        self._earlier: list[ReplayRequest] = []

    def replay(self, request: ReplayRequest) -> None:
        raise NotImplementedError

    def _try(self, request: ReplayRequest | None) -> None:
        """Replay another candidate, and remember the present one for backspace."""
        if request is not None:
            if self.request:
                self._earlier.append(self.request)
            self.replay(request)

    def _can_change(self) -> bool:
        if self.state.policy_error:
            self.tell_error(self.state.policy_error)
        return not self.state.policy_error

    def action_change(self) -> None:
        if self._can_change():
            request = self.request or ReplayRequest()
            form = CandidateForm(self.project.loop, self.state.analyzers, request)
            self.app.push_screen(form, self._try)

    def action_new_rule(self) -> None:
        self.edit_rule(NEW_RULE, self.request or ReplayRequest())

    def open_draft(self, draft: Draft, came_from: str) -> None:
        """Open a rule from another screen, to which escape then leads back.

        It starts a new candidate, so that adopting it adopts nothing else that was being tried.
        """
        self.catch_up()
        self.edit_rule(draft, ReplayRequest(), lambda: self.app.switch_mode(came_from))

    def edit_rule(
        self, rule: Draft, request: ReplayRequest, cancelled: Callable[[], object] = lambda: None
    ) -> None:
        """Open a rule's form, and replay `request` with the rule that it gives."""

        def edited(draft: Draft | None) -> None:
            if draft is None:
                cancelled()
                return
            others = {name: table for name, table in request.config.items() if name != rule.name}
            self._try(request.model_copy(update={"config": others | draft.config}))

        if self._can_change():
            known = [info.name for info in self.state.analyzers]
            taken = [*known, *request.config]
            form = RuleForm(self.project.loop, rule, taken, is_in_policy=rule.name in known)
            self.app.push_screen(form, edited)

    def action_suggest(self) -> None:
        def chosen(suggestion: Suggestion | None) -> None:
            self._try(ReplayRequest(config=suggestion.config) if suggestion else None)

        if self._can_change():
            self.app.push_screen(SuggestedCandidates(self.project.loop), chosen)

    def action_earlier(self) -> None:
        if self._earlier:
            self.replay(self._earlier.pop())
        else:
            self.tell("There is no previous candidate.")
