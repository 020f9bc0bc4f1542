"""Explore a coding agent's history. `Project` is the way in.

The names in `__all__` are the public API. They load on first use, so that a command which needs
few of them starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from replay_tui.core.base.version import __version__ as __version__

if TYPE_CHECKING:
    from replay_tui.api.project import Project
    from replay_tui.core.base.errors import InputError, ReplayError
    from replay_tui.core.model.nodes import Node
    from replay_tui.loop.analyzer import Analyzer, Params
    from replay_tui.loop.findings import Finding, Signal
    from replay_tui.loop.replay.report import Report
    from replay_tui.loop.replay.request import ReplayRequest
    from replay_tui.loop.view import PrefixView

__all__ = [
    "Analyzer",
    "Finding",
    "InputError",
    "Node",
    "Params",
    "PrefixView",
    "Project",
    "ReplayError",
    "ReplayRequest",
    "Report",
    "Signal",
]

_MODULES = {
    "Analyzer": "loop.analyzer",
    "Finding": "loop.findings",
    "InputError": "core.base.errors",
    "Node": "core.model.nodes",
    "Params": "loop.analyzer",
    "PrefixView": "loop.view",
    "Project": "api.project",
    "ReplayError": "core.base.errors",
    "ReplayRequest": "loop.replay.request",
    "Report": "loop.replay.report",
    "Signal": "loop.findings",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
