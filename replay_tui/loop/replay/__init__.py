"""Replaying a candidate policy beside the incumbent, and the report of it."""
