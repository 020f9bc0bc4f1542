"""Working out which calls a script made.

Events tell of the commands, patches and MCP calls that ran. The others, such as one that a hook
refused, are known only from the script's text and its output.
"""

import re
from dataclasses import dataclass, field, replace

from replay_tui.core.model.records import Step
from replay_tui.importers.formats.codex.completions import Completion
from replay_tui.importers.formats.codex.outputs import ScriptOutput
from replay_tui.importers.reading.fields import first_text
from replay_tui.importers.reading.outputs import CallOutcome, is_rejection
from replay_tui.importers.reading.scripts import calls_in, catches_errors, has_branches
from replay_tui.importers.reading.tools import translate_call

_BLANK = Step(run="", key="", kind="other")
_JAVASCRIPT_ERROR = re.compile(r"(?:Type|Reference|Syntax|Range|)Error\b")
_NAMES_A_PATCH = ("apply_patch ", "patch rejected")
# What a script prints in front of an error that it caught.
_BEFORE_ERROR = re.compile(r'^[^:"]{0,40}: |^.*?"(?:reason|error|message)": ?"')


@dataclass
class Script:
    call: Step
    """The script as one call, with all the commands and patches that it spells out."""
    code: str
    untold: list[Step]
    """The calls that its text names, and of which no event has told."""
    told: list[Completion] = field(default_factory=list)
    passed: int = 0
    """How many of the untold calls stand before one that an event has told of."""
    steps: int = 0
    cell: str = ""
    """The id by which it is waited for, if it has outlasted its call."""

    @classmethod
    def of(cls, call: Step) -> "Script | None":
        arguments = call.arguments
        code = arguments if isinstance(arguments, str) else first_text(arguments, "input", "code")
        if call.tool != "exec" or not code:
            return None
        named = (replace(_BLANK, tool=tool, arguments=given) for tool, given in calls_in(code))
        return cls(call, code, [translate_call(each) for each in named])

    @property
    def key(self) -> str:
        return self.call.key

    def spells_out(self, call: Step) -> bool:
        return any(_is_same(named, call) for named in self.untold)

    def tick_off(self, call: Step, completion: Completion) -> None:
        """Note that a call was made. The script may have computed its arguments."""
        same = [named for named in self.untold if _is_same(named, call)]
        alike = [named for named in self.untold if _may_be(named, call)]
        if same or alike:
            self.passed = self.untold.index((same or alike)[0])
            del self.untold[self.passed]
        self.told.append(completion)

    def rest(self, output: ScriptOutput, *, has_events: bool) -> list[tuple[Step, CallOutcome]]:
        """List the calls that no event told of, with their outcomes."""
        outcome = output.outcome
        # A rollout that was migrated from an earlier version lacks the events of its commands.
        is_unrecorded = not self.told and (not has_events or outcome.exit_code is not None)
        if is_unrecorded and len(self.untold) > 1:
            return [(self.call, outcome)]
        if output.has_failed:
            return self._failure(output)
        refusals = [] if is_unrecorded else _caught_rejections(output.printed)
        were_all_made = is_unrecorded or not has_branches(self.code)
        rest = []
        for call in self.untold:
            if refusals and _has_event(call):
                rest.append((call, CallOutcome(refusals.pop(0), failed=True)))
            elif were_all_made and call.kind == "edit" and has_events and catches_errors(self.code):
                rest.append((call, CallOutcome("The patch was not applied.", failed=True)))
            elif were_all_made:
                rest.append((call, self._outcome_of(call, output)))
        if rest or self.told:
            return rest
        return [(self._itself(), replace(outcome, failed=bool(outcome.failed)))]

    def _itself(self) -> Step:
        """Make the step for a script that called nothing, or whose failure is no one call's."""
        return replace(_BLANK, tool="exec", arguments=self.code)

    def _failure(self, output: ScriptOutput) -> list[tuple[Step, CallOutcome]]:
        last = self.told[-1] if self.told else None
        # A command that exits with an error does not throw, but one that could not be run does.
        if last and last.failed and last.exit_code is None and not last.tool.startswith("mcp__"):
            return []
        thrower = self._thrower(output)
        if thrower is None:
            return [(self._itself(), CallOutcome(output.error, failed=True))]
        # A call before it that had no event is one that never has any, or is still running.
        earlier = [] if has_branches(self.code) else self.untold[:thrower]
        made = [(c, CallOutcome("", failed=None if _has_event(c) else False)) for c in earlier]
        return [*made, (self.untold[thrower], output.outcome)]

    def _thrower(self, output: ScriptOutput) -> int | None:
        """Give the position of the untold call that ended the script, if that can be told."""
        if _JAVASCRIPT_ERROR.match(output.error):
            return None
        suspects = list(enumerate(self.untold))
        if output.error.startswith(_NAMES_A_PATCH):
            suspects = [(n, call) for n, call in suspects if call.kind == "edit"]
        suspects = [(n, call) for n, call in suspects if _has_event(call)] or suspects
        suspects = [(n, call) for n, call in suspects if n >= self.passed] or suspects
        is_unclear = len(suspects) > 1 and has_branches(self.code)
        return suspects[0][0] if suspects and not is_unclear else None

    def _outcome_of(self, call: Step, output: ScriptOutput) -> CallOutcome:
        outcome = output.outcome
        if call.kind != "command":
            is_error = call.tool.startswith("mcp__") and '"isError":true' in output.printed
            return CallOutcome(outcome.output, failed=is_error and not self.told)
        commands = [named for named in self.untold if named.kind == "command"]
        has_others = len(commands) > 1 or any(done.exit_code is not None for done in self.told)
        # An exit code in the output may then be another command's.
        return CallOutcome(outcome.output) if has_others else outcome


def _has_event(call: Step) -> bool:
    return call.tool in ("exec_command", "shell_command", "apply_patch") or "mcp__" in call.tool


def _is_same(named: Step, made: Step) -> bool:
    if named.edits and made.edits:
        return any(edit.path.endswith(named.edits[0].path) for edit in made.edits)
    return bool(named.command) and named.command == made.command


def _may_be(named: Step, made: Step) -> bool:
    if made.kind == "command":
        is_computed = not named.command or "${" in named.command
        return named.kind == "command" and _has_event(named) and is_computed
    if made.kind == "edit":
        return named.kind == "edit"
    # A script has `_` for what JavaScript does not allow in a name, and a namespace in front.
    return named.tool.endswith(re.sub(r"\W", "_", made.tool))


def _caught_rejections(printed: str) -> list[str]:
    lines = ((line, _BEFORE_ERROR.sub("", line[:2000])) for line in printed.splitlines())
    found = (next(filter(is_rejection, forms), "") for forms in lines)
    return list(filter(None, found))
