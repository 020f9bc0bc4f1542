"""Fixes: what else must change, now that a step is known to be wrong?"""
