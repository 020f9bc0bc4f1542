"""Recovering the file before an edit, from an earlier step that read or wrote all of it."""

import re
from dataclasses import replace

from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.effects import Effect
from replay_tui.core.model.edits import Edit

_NUMBERED = re.compile(r" *(\d+)(?:→|\t)(.*)")
_RANGE_ARGUMENTS = {"offset", "limit", "view_range", "start_line", "end_line"}
# Read tools stop at this many lines without saying so.
_MOST_LINES_READ = 2000


def with_files_before(actions: ActionReader, action: Action) -> Action:
    """Fill in the file before each of the action's edits, where earlier steps show all of it."""
    attempts: list[Effect] = []
    done: set[str] = set()
    for effect in action.attempts:
        edit = effect.edit
        if edit and edit.before is None and edit.action != "create" and edit.path not in done:
            before = _content_before(actions, action, edit.path)
            if before is not None and edit.applied_to(before) is not None:
                effect = replace(effect, edit=replace(edit, before=before))
        done.update(effect.paths if edit else ())
        attempts.append(effect)
    return replace(action, attempts=tuple(attempts))


def _content_before(actions: ActionReader, action: Action, path: str) -> str | None:
    """Go back to the last step that shows the whole file, and apply the edits made since."""
    since: list[Edit] = []
    for step in map(actions.graph.__getitem__, reversed(actions.graph.upstream(action.node.id))):
        if path not in actions.checkouts.files(step):
            continue
        earlier = actions.of(step)
        edits = [edit for edit in earlier.edits if edit.path == path]
        if path in earlier.changed_paths and not edits:
            return None
        since = edits + since
        content = _all_that_was_read(earlier) if not edits else edits[0].before
        if content is not None or (edits and edits[0].action != "replace"):
            return _after(since, content or "")
    return None


def _after(edits: list[Edit], content: str | None) -> str | None:
    for edit in edits:
        content = None if content is None or edit.action == "delete" else edit.applied_to(content)
    return content


def _all_that_was_read(read: Action) -> str | None:
    """Give the text of a file that a step read, or None if it read only a part."""
    arguments = read.detail.arguments
    is_part = isinstance(arguments, dict) and any(arguments.get(name) for name in _RANGE_ARGUMENTS)
    if read.node.kind != "read" or read.node.failed or is_part:
        return None
    lines = [found for line in split_lines(read.output) if (found := _NUMBERED.fullmatch(line))]
    is_whole = [int(line[1]) for line in lines] == list(range(1, len(lines) + 1))
    if (
        not is_whole
        or not 0 < len(lines) < _MOST_LINES_READ
        or re.search("truncated|clipped", read.output)
    ):
        return None
    # Some tools number the empty rest after the last newline as a line.
    return "\n".join(line[2] for line in lines).removesuffix("\n") + "\n"
