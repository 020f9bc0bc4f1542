"""Replacing secrets before they are written.

A secret is known by its own shape (a vendor's prefix, a key block) or by its place (after
`password=`, in a URL). Code such as `token = read_token()` is left alone: recorded edits
must stay readable.
"""

from replay_tui.core.base.redaction.redactor import MARK, Redactor

__all__ = ["MARK", "Redactor"]
