"""A pytest plugin that says how each test ended. It is copied out, to run in the project's own
Python, and so imports nothing of ours."""

import json
import os
import sys
from typing import Any

# Taken out of the environment, so that an xdist worker or a nested pytest reports nothing.
_REPORT = os.environ.pop("REPLAY_TUI_REPORT", "")
os.environ.pop("PYTEST_PLUGINS", None)


def _say(**fields: Any) -> None:
    if _REPORT:
        with open(_REPORT, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.write(json.dumps(fields) + "\n")


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _say(test=report.nodeid, outcome="uncollected", error=str(report.longrepr))


def pytest_runtest_logstart(nodeid: str) -> None:
    _say(test=nodeid, outcome="started")


def pytest_runtest_logreport(report: Any) -> None:
    if report.when == "call" or not report.passed:
        _say(test=report.nodeid, outcome=report.outcome, error=report.longreprtext)


def pytest_sessionfinish() -> None:
    modules = list(sys.modules.items())
    files = {name: vars(m).get("__file__") for name, m in modules if hasattr(m, "__dict__")}
    _say(modules={name: file for name, file in files.items() if isinstance(file, str)})
