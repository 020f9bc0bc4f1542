"""Plumbing that knows nothing of histories: errors, limits, time, text, JSON and files."""
