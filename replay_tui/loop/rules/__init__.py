"""Analyzers that are written in the policy, and may guard an agent's calls."""
