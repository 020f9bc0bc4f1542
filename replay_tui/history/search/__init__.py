"""Searching steps by words and filters."""
