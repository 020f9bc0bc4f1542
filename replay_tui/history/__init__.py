"""Browsing what the agents did: runs, the outline, search, run diffs, check and forget."""
