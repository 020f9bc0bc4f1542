"""Text for a terminal. Whatever was recorded passes through `printable` on its way out."""

import json
import shutil
import sys
from typing import Any

import click

from replay_tui.api.errors import ReplayError
from replay_tui.api.glyphs import glyph_of
from replay_tui.api.project import Project
from replay_tui.api.results.nodes import Fix, Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line, printable, strip_escapes

_SIGN_COLOURS = {"✗": "red", "✓": "green", "↳": "magenta", "?": "yellow"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style)


def dim(text: str) -> str:
    return styled(text, dim=True)


def diff_line(line: str, indent: str = "") -> str:
    return styled(indent + line, fg=_DIFF_COLOURS.get(line[:1]))


def terminal_width(in_a_pipe: int = 120) -> int:
    return shutil.get_terminal_size((in_a_pipe, 24)).columns


def indented(text: str) -> list[str]:
    """Give recorded text as indented lines, so that none can pose as a line of ours."""
    return [f"    {line}".rstrip() for line in printable(strip_escapes(text)).splitlines()]


def node_text(node: Node) -> str:
    glyph = glyph_of(node)
    label = ("fix: " if node.is_fix else "") + one_line(node.label)
    return f"{styled(glyph, fg=_SIGN_COLOURS.get(glyph))} {label}"


def node_line(snapshot: Snapshot, node: Node) -> str:
    return f"{dim(one_line(snapshot.short_name(node.id)).ljust(12))} {node_text(node)}"


def recorded_fix_line(fix: Fix) -> str:
    node, impacted = fix.node, count_of(len(fix.impact), "step")
    return f"Recorded fix {node.short_id}: {one_line(node.label)}. It impacts {impacted}."


def warn(message: str) -> None:
    click.echo(f"{styled('warning:', fg='yellow')} {one_line(message, 600)}", err=True)


def warn_if_evidence_is_lost(project: Project) -> None:
    if path := project.missing_evidence_file():
        warn(f"{path} is missing, so this sees little. Restore it from a backup if you have one.")


def interrupted(message: str) -> ReplayError:
    error = ReplayError(message, "replay.interrupted")
    error.exit_code = 130
    return error


def report_error(error: ReplayError, *, as_json: bool, **fields: Any) -> None:
    if as_json:
        cause = {"code": error.code, "message": error.message}
        click.echo(json.dumps({"ok": False, "error": cause} | fields))
    else:
        click.echo(f"{styled('error:', fg='red', bold=True)} {printable(error.message)}", err=True)


def echo_patch(patch: str) -> None:
    """Print a patch. Into a file or a pipe, the bytes must be exact for it to apply."""
    exact = patch.encode("utf-8", "surrogateescape")
    click.echo(printable(patch) if sys.stdout.isatty() else exact, nl=False)
