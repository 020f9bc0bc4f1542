"""A node, and what `show` and `fix` give. `add` imports this, so it must stay light."""

from replay_tui.core.model.facts import went_wrong
from replay_tui.core.model.nodes import STATUSES, Node
from replay_tui.core.store.operations import Fix
from replay_tui.history.views import NodeView, Overview

__all__ = ["STATUSES", "Fix", "Node", "NodeView", "Overview", "went_wrong"]
