"""Agents' transcripts, translated into common records and written as steps."""
