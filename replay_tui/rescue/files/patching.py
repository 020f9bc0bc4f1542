"""Working out what a patch would make of the files, before anything is written."""

import re
from collections.abc import Callable, Iterator

from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.opcodes import opcodes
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


def moves_in(patch: str) -> Iterator[tuple[str, str]]:
    """Give the old and the new path of each file that a patch renames."""
    return ((edit.path, edit.moved_to) for edit in parse_patch(patch) if edit.moved_to)


def _applied(edit: Edit, content: str) -> str:
    if not edit.old:
        return edit.applied_to(content) or ""
    has_crlf = "\r\n" in content and "\r" not in edit.old
    text = content.replace("\r\n", "\n") if has_crlf else content
    padding = "" if text.endswith("\n") or not edit.old.endswith("\n") else "\n"
    starts = [m.start() for m in re.finditer(f"(?m)^(?={re.escape(edit.old)})", text + padding)]
    if len(starts) == 1 or (starts and edit.line is not None):
        start = min(starts, key=lambda at: abs(text.count("\n", 0, at) + 1 - (edit.line or 0)))
        text = text[:start] + edit.new + text[start + len(edit.old) :]
    elif not starts and (merged := _merged(edit, text + padding)) is not None:
        text = merged.removesuffix(padding)
    else:
        fault = "occur more than once" if starts else "are not"
        raise Refused(
            f"The patch does not apply: these lines {fault} in {edit.path}. "
            f"Open it and try again.\n{edit.old}"
        )
    return text.replace("\n", "\r\n") if has_crlf else text


def _merged(edit: Edit, text: str) -> str | None:
    """Merge a hunk whose context has drifted, or give None if it conflicts.

    As in git's merge, the lines that change and the one on each side of them must be intact.
    Git itself needs the whole file that the hunk was made for, which a model's patch does not name.
    """
    old, new, lines = (split_lines(each, keep_ends=True) for each in (edit.old, edit.new, text))
    merged: list[str] = []
    done = 0
    for tag, start, end, new_start, new_end in opcodes(old, new):
        if tag == "equal":
            continue
        shift = _best_shift(old, range(max(start - 1, 0), min(end + 1, len(old))), lines)
        if shift is None or start + shift < done:
            return None
        merged += [*lines[done : start + shift], *new[new_start:new_end]]
        done = end + shift
    return "".join([*merged, *lines[done:]])


def _best_shift(hunk: list[str], needed: range, lines: list[str]) -> int | None:
    """Find the one place that has the hunk's needed lines, and the most of its others."""
    core = hunk[needed.start : needed.stop]
    places = (at for at in range(len(lines)) if lines[at : at + len(core)] == core)
    fits = {
        shift: sum(
            0 <= at < len(lines) and lines[at] == line for at, line in enumerate(hunk, shift)
        )
        for shift in (at - needed.start for at in places)
    }
    most = max(fits.values(), default=0)
    best = [shift for shift, fit in fits.items() if fit == most]
    return best[0] if len(best) == 1 else None
