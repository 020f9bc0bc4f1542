"""Analyzers that find what keeps going wrong, and replays that try other policies on the past."""
