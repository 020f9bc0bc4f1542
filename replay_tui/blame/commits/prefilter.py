"""Telling from a step's own fields whether it can be linked to a commit.

The explorer asks this for every step that it shows, so this module imports next to nothing.
"""

import re

from replay_tui.core.model.nodes import Node

INTERPRETERS = ("python", "node", "ruby")
_STARTS_A_SCRIPT = re.compile(rf"\b(?:{'|'.join(INTERPRETERS)})[\d.]* +(?:-[ce]\b|(?:- *)?<<)")
# A long command is cut short in its step, and may commit after that.
_MAKES_COMMITS = re.compile(r"(?s)git.*(?:commit|cherry-pick|revert|rebase|…)")


def may_have_commits(step: Node) -> bool:
    names_files = step.kind in ("edit", "command") and bool(step.files)
    return names_files or starts_a_script(step) or may_commit(step)


def starts_a_script(step: Node) -> bool:
    return step.kind == "command" and bool(_STARTS_A_SCRIPT.search(step.command))


def may_commit(step: Node) -> bool:
    return step.kind == "command" and bool(_MAKES_COMMITS.search(step.command))
