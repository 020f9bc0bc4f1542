"""Code mode: the model sends a script, and each call that the script makes is a step.

The first of those steps has the script's key.
"""

from dataclasses import replace

from replay_tui.core.model.records import Result, Step
from replay_tui.importers.formats.codex.background import Background
from replay_tui.importers.formats.codex.backlog import Backlog
from replay_tui.importers.formats.codex.completions import Completion
from replay_tui.importers.formats.codex.line import Line
from replay_tui.importers.formats.codex.outputs import ScriptOutput
from replay_tui.importers.formats.codex.script import Script
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import dig
from replay_tui.importers.reading.outputs import CallOutcome, is_rejection

# What the first call of a script takes over from the script's own step.
_PLACEMENT = ("run", "key", "at", "call_id", "said", "tokens", "after", "replaces", "raw")


class CodeMode:
    def __init__(self, talk: Conversation, backlog: Backlog, background: Background) -> None:
        self._talk, self._backlog, self._background = talk, backlog, background
        self.scripts: dict[str, Script] = {}
        """Those that have not ended, by key."""
        self.has_events = False
        """Whether this version of Codex writes an event for each command that ran."""

    def waited_for(self, call: Step) -> Script | None:
        """Find the script whose further output a call asks for."""
        cell = str(dig(call.arguments, "cell_id")) if call.tool == "wait" else None
        return next((script for script in self.scripts.values() if script.cell == cell), None)

    def spelling_out(self, call: Step) -> Script | None:
        return next((script for script in self.scripts.values() if script.spells_out(call)), None)

    def complete(self, completion: Completion, line: Line) -> None:
        """Make a step of a call that a script has made. Its event does not say which script."""
        call, scripts = completion.as_call(), list(self.scripts.values())
        script = self.spelling_out(call) or next((s for s in scripts if s.untold), scripts[-1])
        script.tick_off(call, completion)
        step = self._add_step(script, call, line)
        self._backlog.add(completion.as_result(step.run, step.key, line))

    def answer(self, script: Script, text: str, line: Line) -> None:
        """Take a script's output, and at its end make steps of the calls that had no event."""
        self._talk.unanswered.pop(script.key, None)
        # With no header, it is a refusal of the whole script, or a word from it as it runs.
        state = "failed" if is_rejection(text) else "running"
        output = ScriptOutput.parse(text) or ScriptOutput(state, script.cell, text)
        if output.state == "running":
            script.cell = output.cell
            if not script.steps:
                result = self._result(script.key, output.outcome, line)
                self._backlog.add(replace(result, is_running=True))
            return
        del self.scripts[script.key]
        for call, outcome in script.rest(output, has_events=self.has_events):
            step = self._add_step(script, call, line)
            result = self._result(step.key, outcome, line)
            may_go_on = self.has_events or outcome.session is not None
            if step.tool == "write_stdin":
                self._backlog.add(*self._background.polled(step, result))
            elif outcome.failed is None and may_go_on:
                self._backlog.add(self._background.start(step, result, outcome.session))
            else:
                self._backlog.add(result)

    def _add_step(self, script: Script, call: Step, line: Line) -> Step:
        script.steps += 1
        if call.tool == "write_stdin":
            call = self._talk.translate(call)
        call = replace(call, folder=call.folder or script.call.folder)
        if script.steps == 1:
            own = self._backlog.step(script.key)
            step = replace(call, **{name: getattr(own, name) for name in _PLACEMENT})
            self._backlog.revise(step)
            return step
        key, run = f"{script.key}/{script.steps}", self._talk.run
        step = replace(call, run=run, key=key, at=line.at, raw=line.record)
        self._backlog.add(self._talk.emit(step))
        return step

    def _result(self, key: str, outcome: CallOutcome, line: Line) -> Result:
        return Result(
            run=self._talk.run,
            key=key,
            failed=outcome.failed,
            output=outcome.output,
            exit_code=outcome.exit_code,
            at=line.at,
            raw=line.record,
        )
