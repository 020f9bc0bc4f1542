"""Runs in figures: their titles, times, usage and cost."""
