"""The model's tools. Each call, whatever its end, is answered and becomes a step."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, create_schema_from_function

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.model.nodes import Kind
from replay_tui.rescue import prompts
from replay_tui.rescue.context import RepairContext
from replay_tui.rescue.files import searching
from replay_tui.rescue.files.guards import Refused
from replay_tui.rescue.files.workspace import take_edits
from replay_tui.rescue.waiting import OutOfTime

_KINDS: dict[str, Kind] = {
    "open_file": "read",
    "list_files": "search",
    "search_files": "search",
    "write_file": "edit",
    "apply_patch": "edit",
    "run_tests": "command",
}
_FILE_CHARACTERS, _OUTPUT_CHARACTERS = 16_000, 40_000


class Toolbox:
    def __init__(
        self, context: RepairContext, more: Iterable[Callable[..., Any] | BaseTool]
    ) -> None:
        self._context = context
        own = (
            self.open_file,
            self.write_file,
            self.apply_patch,
            self.run_tests,
            self.critic_review,
            self.plan_todo,
        )
        # A user's tool of the same name takes the place of one of these.
        optional = (self.list_files, self.search_files)
        self.tools = {tool.name: tool for tool in map(self._as_tool, (*optional, *more, *own))}

    def _as_tool(self, function: Callable[..., Any] | BaseTool) -> BaseTool:
        """Make a tool of a function. A parameter named `workspace` is handed the guarded files."""
        if isinstance(function, BaseTool):
            return function
        given = (
            {"workspace": self._context.workspace}
            if "workspace" in inspect.signature(function).parameters
            else {}
        )
        return StructuredTool(
            name=function.__name__,
            description=inspect.getdoc(function) or function.__name__,
            args_schema=create_schema_from_function(
                function.__name__, function, filter_args=["self", *given]
            ),
            func=lambda **arguments: function(**arguments, **given),
        )

    def call(self, name: str, arguments: Json | str) -> tuple[str, bool]:
        """Run a tool and record the call. Give its answer, and whether it failed.

        `arguments` is text if what the model sent did not parse.
        """
        context, started = self._context, self._context.journal.now()
        try:
            if name not in self.tools:
                raise Refused(f"There is no tool {name!r}. There are: {', '.join(self.tools)}.")
            if isinstance(arguments, str):
                raise Refused("The arguments are not valid JSON. Call the tool again.")
            answer, failed = str(self.tools[name].invoke(arguments)), False
        except OutOfTime:
            raise
        except Exception as error:
            cause = "" if isinstance(error, Refused) else f"{type(error).__name__}: "
            answer, failed = f"{cause}{error}", True
        answer = prompts.shortened(Redactor().text(answer), _OUTPUT_CHARACTERS)
        edits = take_edits(context.workspace)
        path = arguments.get("path") if isinstance(arguments, dict) else None
        step_fields: Json = {
            "arguments": arguments,
            "edits": edits,
            "command": context.suite.command if name == "run_tests" else "",
            "reads": (path,) if isinstance(path, str) and not edits else (),
        }
        if _KINDS.get(name) == "search" and isinstance(arguments, dict):
            step_fields["subject"] = str(arguments.get("regex") or arguments.get("glob") or "")
        context.journal.call(
            name,
            "edit" if edits else _KINDS.get(name, "other"),
            started,
            answer,
            failed=failed,
            **step_fields,
        )
        return answer, failed

    def open_file(self, path: str, start_line: int = 1) -> str:
        """Read a file. A long one is cut, and start_line reads on."""
        return prompts.excerpt(
            self._context.workspace.read(path), max(start_line, 1), _FILE_CHARACTERS
        )

    def list_files(self, glob: str = "", start: int = 1) -> str:
        """List the files, or those that match a glob such as src/ or *.py. start reads on."""
        return searching.listing(self._context.workspace, glob, max(start, 1))

    def search_files(self, regex: str, glob: str = "") -> str:
        """Find the lines that match a regular expression, in all files or those of a glob."""
        return searching.matches(self._context.workspace, regex, glob, self._context.deadline)

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        self._context.workspace.write(path, content)
        return f"Wrote {path}."

    def apply_patch(self, patch: str) -> str:
        """Apply a unified diff. If any part of it does not apply, nothing is changed."""
        self._context.workspace.apply_patch(patch)
        return "The patch was applied."

    def run_tests(self) -> str:
        """Run all the tests on the files as they are now."""
        results, shortfalls = self._context.test()
        tally = f"{len(results.failed)} failed, {len(results.passed)} passed"
        if shortfalls:
            report = prompts.failure_report(results)
            raise Refused(f"Not green: {'; '.join(shortfalls)}.\n\n{report}\n\n{tally}")
        return f"{len(results.passed)} passed"

    def critic_review(self, patch: str = "") -> str:
        """Ask for a second verdict on a patch or, with none, on the whole change so far."""
        verdict = self._context.review(patch or self._context.workspace.diff())
        return compact({"approved": verdict.approved, "reason": verdict.reason})

    def plan_todo(self, items: list[str] | str) -> str:
        """Keep a plan. These items replace it, and it carries over to the next attempt."""
        self._context.plan[:] = [items] if isinstance(items, str) else items
        return "The plan:\n" + "\n".join(
            f"{n}. {item}" for n, item in enumerate(self._context.plan, 1)
        )
