"""Audits: the history of each problem, kept as events. Memory advises, and never decides."""
