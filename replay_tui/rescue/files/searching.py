"""Listing and searching the files that the agent may read."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from pathspec import GitIgnoreSpec

from replay_tui.core.base.pattern import InvalidPattern, Pattern
from replay_tui.core.base.text import lines_without_ends, shorten
from replay_tui.rescue.files.guards import Refused
from replay_tui.rescue.files.workspace import CUT, Workspace, readable_paths
from replay_tui.rescue.waiting import Deadline

_MOST_LISTED, _MOST_MATCHES, _LONGEST_LINE = 300, 100, 200


def listing(workspace: Workspace, glob: str, start: int) -> str:
    """List one page of the files that match a glob, from the `start`th on."""
    paths, end = _matching(workspace, glob), start - 1 + _MOST_LISTED
    more = [f"{CUT} {len(paths) - end:,} more. Give a glob, or start={end + 1}.]"]
    return "\n".join(paths[start - 1 : end] + (more if paths[end:] else [])) or "No file matches."


def matches(workspace: Workspace, regex: str, glob: str, deadline: Deadline) -> str:
    """List the lines that match a regular expression, in the files of a glob."""
    try:
        pattern = Pattern(regex)
    except InvalidPattern as error:
        raise Refused(f"That is not a regular expression of RE2: {error}.") from None

    def found() -> Iterator[str]:
        for path in _matching(workspace, glob):
            deadline.check()
            with suppress(Refused):
                # Secrets are replaced first, so that a search cannot be used to guess one.
                for number, line in enumerate(lines_without_ends(workspace.read(path)), 1):
                    if pattern.is_in_line(line):
                        yield f"{path}:{number}: {shorten(line, _LONGEST_LINE)}"

    lines = list(islice(found(), _MOST_MATCHES + 1))
    if lines[_MOST_MATCHES:]:
        lines[-1] = f"{CUT} there are more. Narrow the regex or the glob.]"
    return "\n".join(lines) or "No line matches."


def _matching(workspace: Workspace, glob: str) -> list[str]:
    glob = glob.removeprefix("./")
    spec = GitIgnoreSpec.from_lines(["*" if glob in ("", ".") else glob])
    return readable_paths(workspace, spec.match_file)
