"""Grading how much each step depends on another, with the reasons.

`downstream` picks the steps after a *target*, and `propagation` grades them one at a time. It asks
`simulation` whether an edit breaks without the target, `dependencies` whether a step uses the
`change_set`, `observations` whether it acts on what the target showed, and `escape_tracker`
whether it commits or pushes the change.
"""
