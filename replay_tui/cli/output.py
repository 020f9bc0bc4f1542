"""Text for a terminal. Whatever was recorded passes through `printable` on its way out."""

import json
from typing import Any

import click

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.text import one_line, printable
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import short_name
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.store import Store
from replay_tui.history.views import glyph_of

_COLOURS = {"✗": "red", "✓": "green", "↳": "magenta", "?": "yellow"}


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style)


def dim(text: str) -> str:
    return styled(text, dim=True)


def node_text(node: Node) -> str:
    glyph = glyph_of(node)
    label = ("fix: " if node.is_fix else "") + one_line(node.label)
    return f"{styled(glyph, fg=_COLOURS.get(glyph))} {label}"


def node_line(graph: Graph, node: Node) -> str:
    return f"{dim(one_line(short_name(graph, node.id)).ljust(12))} {node_text(node)}"


def warn(message: str) -> None:
    click.echo(f"{styled('warning:', fg='yellow')} {one_line(message, 600)}", err=True)


def warn_if_evidence_is_lost(store: Store) -> None:
    if store.has_lost_evidence():
        warn(f"{store.evidence_path} is missing, so this sees little. Importing again restores it.")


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
