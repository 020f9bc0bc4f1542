"""`impact --patch`: a patch that undoes an edit, a prompt or a run.

`undoing` groups the steps' changes into a `file_history` for each file. `reverting` finds each
edit's `hunks` in today's file by `matching`, records them in a `weave`, and writes the file without
those in the `selection`. The *own* steps are those that were asked to be undone.
"""
