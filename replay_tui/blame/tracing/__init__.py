"""Tracing the lines of one version of a file to the edits that wrote them.

`changes` finds the steps that changed the file, the *target*. Each of their edits becomes a
*passage*: the lines that it left, with those around them. `alignment` locates each passage in the
target, `claims` lists the lines that it may have written, and `attribution` picks one claim a line.
"""
