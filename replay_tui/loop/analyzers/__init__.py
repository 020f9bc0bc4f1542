"""The analyzers that come with the product, one a module."""

from replay_tui.loop.analyzers import tool_failure

BUILT_IN = (tool_failure.ANALYZER,)
