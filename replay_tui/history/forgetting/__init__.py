"""Removing a run for a secret that it holds. It is the only way in which the past is changed."""
