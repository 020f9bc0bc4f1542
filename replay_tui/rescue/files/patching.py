"""Working out what a patch would make of the files, before anything is written."""

import re
from collections.abc import Callable

from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit
from replay_tui.rescue.files.guards import Refused

_SPECIAL_MODE = re.compile(r"(?m)^(?:new (?:file )?mode 1[26]0000|GIT binary patch|copy from )")


def patched_files(patch: str, content_of: Callable[[str], str | None]) -> dict[str, str | None]:
    """Apply a patch in memory. Give each file's new content, or None for one that it deletes."""
    edits = parse_patch(patch)
    if not edits or _SPECIAL_MODE.search(patch):
        raise Refused("That is not a unified diff of text files, with ---, +++ and @@ lines.")
    files: dict[str, str | None] = {}
    for edit in edits:
        current = files[edit.path] if edit.path in files else content_of(edit.path)
        if (current is None) != (edit.action == "create"):
            state = "does not exist" if current is None else "exists already"
            raise Refused(f"The patch does not apply: {edit.path} {state}.")
        if edit.moved_to:
            if content_of(edit.moved_to) is not None:
                raise Refused(f"The patch does not apply: {edit.moved_to} exists already.")
            files[edit.moved_to] = current
        files[edit.path] = None if edit.action == "delete" else _applied(edit, current or "")
    return files


def _applied(edit: Edit, content: str) -> str:
    if not edit.old:
        return edit.applied_to(content) or ""
    has_crlf = "\r\n" in content and "\r" not in edit.old
    text = content.replace("\r\n", "\n") if has_crlf else content
    padding = "" if text.endswith("\n") or not edit.old.endswith("\n") else "\n"
    starts = [m.start() for m in re.finditer(f"(?m)^(?={re.escape(edit.old)})", text + padding)]
    if not starts or (len(starts) > 1 and edit.line is None):
        fault = "occur more than once" if starts else "are not"
        raise Refused(
            f"The patch does not apply: these lines {fault} in {edit.path}. "
            f"Open it and try again.\n{edit.old}"
        )
    start = min(starts, key=lambda at: abs(text.count("\n", 0, at) + 1 - (edit.line or 0)))
    text = text[:start] + edit.new + text[start + len(edit.old) :]
    return text.replace("\n", "\r\n") if has_crlf else text
