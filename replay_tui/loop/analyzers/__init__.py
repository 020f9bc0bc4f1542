"""The analyzers that come with the product, one a module."""

from replay_tui.loop.analyzers import (
    correction,
    edit_thrash,
    fix_hotspot,
    risky_command,
    stuck_loop,
    test_tampering,
    tool_failure,
    unverified_change,
)

BUILT_IN = (
    tool_failure.ANALYZER,
    stuck_loop.ANALYZER,
    edit_thrash.ANALYZER,
    test_tampering.ANALYZER,
    risky_command.ANALYZER,
    unverified_change.ANALYZER,
    fix_hotspot.ANALYZER,
    correction.ANALYZER,
)
