"""Grading how much each step depends on another, with the reasons."""
