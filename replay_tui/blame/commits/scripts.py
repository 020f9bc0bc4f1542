"""The scripts that agents typed into the shell to write files, whose edits are not recorded."""

import re
from collections.abc import Iterator
from functools import cached_property

from replay_tui.blame.commits.prefilter import INTERPRETERS, starts_a_script
from replay_tui.blame.tracing.changes import is_script_for
from replay_tui.blame.tracing.passages import Passage, passage_of_script
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.model.nodes import Node

_LIKE_A_PATH = re.compile(r"[\w./-]{1,200}\.\w{1,10}")


class Scripts:
    """Finds the inline scripts, such as `python - <<EOF`, that wrote files."""

    def __init__(self, actions: ActionReader) -> None:
        self._actions = actions

    def writing(self, path: str) -> Iterator[Passage]:
        for action in self._all:
            if is_script_for(action, path):
                yield passage_of_script(action.node, path, action.detail.command)

    def paths_in(self, step: Node) -> list[str]:
        """List the words in a step's script that look like files, as paths of the project."""
        if not starts_a_script(step):
            return []
        words = _LIKE_A_PATH.findall(self._actions.of(step).detail.command)
        return list(map(self._actions.checkouts.paths(step.run).place, words))

    @cached_property
    def _all(self) -> list[Action]:
        actions = self._actions
        found = filter(starts_a_script, reversed(actions.graph.commands_with(*INTERPRETERS)))
        ours = (step for step in found if not actions.checkouts.is_elsewhere(step.run))
        return list(map(actions.of, ours))
