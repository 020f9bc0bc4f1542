"""Tracing the lines of one version of a file to the edits that wrote them."""
