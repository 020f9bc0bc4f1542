"""Drafting a rule from a step or a finding, on any screen."""

from functools import partial

from textual.binding import Binding

from replay_tui.api.results.loop import Draft, Finding
from replay_tui.api.results.nodes import Node
from replay_tui.tui.screens.view import View

# It goes before the lists' own `g`. Where a screen's `check_action` finds nothing to draft from,
# the key still leads to the first row.
DRAFT_KEY = Binding(
    "g",
    "draft_rule",
    "rule",
    tooltip="draft a rule against this, and open it in Compare",
    priority=True,
    id="draft_rule",
)


def draft_rule(view: View, source: Finding | Node) -> None:
    def drafted(draft: Draft) -> None:
        if view.is_active:
            view.post_message(view.OpenRule(draft))

    view.in_background("draft", partial(view.project.loop.draft_rule, source), drafted)
