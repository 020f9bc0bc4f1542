"""A pytest plugin that reports how each test ended.

It is copied out, to run in the project's own Python, and so imports nothing of ours.
"""

import json
import os
import sys
from typing import Any

# Taken out of the environment, so that an xdist worker or a nested pytest reports nothing.
_REPORT = os.environ.pop("REPLAY_TUI_REPORT", "")
os.environ.pop("PYTEST_PLUGINS", None)
_configs: list[Any] = []


def write_line(**fields: Any) -> None:
    if _REPORT:
        with open(_REPORT, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.write(json.dumps(fields) + "\n")


def _report_test(nodeid: str, outcome: str, error: str = "") -> None:
    """Report a test's outcome, naming it from the rescued folder rather than pytest's root."""
    write_line(test=_configs[0].cwd_relative_nodeid(nodeid), outcome=outcome, error=error)


def pytest_configure(config: Any) -> None:
    _configs.append(config)


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _report_test(report.nodeid, "uncollected", str(report.longrepr))


def pytest_collection_finish(session: Any) -> None:
    for item in session.items:
        _report_test(item.nodeid, "doctest" if hasattr(item, "dtest") else "collected")


def pytest_runtest_logstart(nodeid: str) -> None:
    _report_test(nodeid, "started")


def pytest_runtest_logreport(report: Any) -> None:
    is_subtest = hasattr(report, "context")
    if report.skipped and report.when == "call" and "xfail" not in report.keywords:
        _report_test(report.nodeid, "abandoned")
    elif not report.passed or (report.when == "call" and not is_subtest):
        heading = f"{report.head_line}\n" if is_subtest else ""
        _report_test(report.nodeid, report.outcome, heading + report.longreprtext)


def pytest_sessionfinish() -> None:
    report_end("pytest")


def report_end(runner: str) -> None:
    modules = list(sys.modules.items())
    files = {name: vars(m).get("__file__") for name, m in modules if hasattr(m, "__dict__")}
    named = {name: file for name, file in files.items() if isinstance(file, str)}
    write_line(runner=runner, modules=named)
