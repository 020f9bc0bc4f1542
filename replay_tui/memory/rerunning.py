"""Running one check again, and comparing how it fails with how it failed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from replay_tui.core.base.text import one_line, strip_escapes
from replay_tui.core.effects.checks.failures import Failure
from replay_tui.core.execution.environment import CommandResult, run_in_throwaway
from replay_tui.core.execution.settings import load_environment_settings
from replay_tui.core.model.events import Event
from replay_tui.core.model.facts import COULD_NOT_START
from replay_tui.core.repository.git import commit_named
from replay_tui.memory.artifacts import output_of, traced_step
from replay_tui.memory.checks import command_of, exit_code_of
from replay_tui.memory.event_stores import EventStores
from replay_tui.memory.preconditions import Against, is_of_todays_source, source_part


@dataclass(frozen=True)
class Rerun:
    """How a check went this time, beside what was recorded."""

    command: str
    recorded_code: int
    ran: CommandResult
    obstacle: str = ""
    """Why it could not really run."""
    now: Failure | None = None
    """How it fails now. None unless it failed both times."""
    then: Failure | None = None
    """How it failed when it was recorded. None if `now` is, or if that is not known."""

    @property
    def name(self) -> str:
        return f"`{one_line(self.command, 60)}`"

    @property
    def fails_as_before(self) -> bool:
        if self.now and self.then and self.then.is_telling:
            return self.then.recurs_in(self.now)
        is_alike = not (self.now and self.then) or self.then.recurs_in(self.now)
        return is_alike and self.ran.exit_code == self.recorded_code != 0

    @property
    def may_be_other_tests(self) -> bool:
        """Tell whether tests fail that neither the record nor the command names."""
        tests = self.now.tests if self.now and not self.then else ()
        return any(test.rpartition("::")[2].partition("[")[0] not in self.command for test in tests)

    @property
    def difference(self) -> str:
        """Say how the result differs from the recorded one, if it does."""
        if self.ran.exit_code != self.recorded_code:
            code = self.ran.exit_code
            return f"{self.name} exited with {code}, not {self.recorded_code} as recorded."
        if self.now and self.then:
            has_more = bool(self.then.tests) and self.now.tests > self.then.tests
            if has_more or not self.fails_as_before:
                return f"{self.name} fails in another way. Then: {self.then}. Now: {self.now}."
        return ""


@dataclass(frozen=True)
class Rerunner:
    """Runs checks again, each in a throwaway checkout."""

    stores: EventStores
    timeout: float
    sandboxed: bool

    def rerun(self, event: Event, against: Against, variables: Mapping[str, str]) -> Rerun:
        command, code = command_of(event), exit_code_of(event)
        ran = self._run(event, against, variables)
        if ran.trouble and not self._is_the_defect(event, ran):
            return Rerun(command, code, ran, str(ran.trouble))
        if not (code and ran.exit_code):
            return Rerun(command, code, ran)
        now, then = Failure.of(ran.output), self._recorded_failure(event)
        if then is None and (against == "original" or is_of_todays_source(self.stores, event)):
            then = now
        return Rerun(command, code, ran, "", now, then or self._original_failure(event, variables))

    def _run(self, event: Event, against: Against, variables: Mapping[str, str]) -> CommandResult:
        store = self.stores.store
        is_original = against == "original"
        commit = commit_named(store.root, source_part(event, "commit")) if is_original else None
        return run_in_throwaway(
            store.root,
            load_environment_settings(store),
            command_of(event),
            commit=commit,
            patch=(self.stores.body(source_part(event, "patch")) if commit else None) or b"",
            timeout=self.timeout,
            sandboxed=self.sandboxed,
            variables=variables,
        )

    def _is_the_defect(self, event: Event, ran: CommandResult) -> bool:
        """Tell whether a failure to start is itself the recorded defect, such as a bad import."""
        if ran.exit_code in COULD_NOT_START:
            return ran.exit_code == exit_code_of(event)
        if ran.trouble is None or not ran.trouble.has_started:
            return False
        line = ran.trouble.line.removeprefix("E ").strip()
        outputs = (*self._outputs_of_steps(event), *self._attachments(event))
        return any(line in strip_escapes(output) for output in outputs)

    def _recorded_failure(self, event: Event) -> Failure | None:
        """Find what failed in the step that ran the check, or else in a log that names tests."""
        of_steps = (f for f in map(Failure.of, self._outputs_of_steps(event)) if f.is_telling)
        of_logs = (f for f in map(Failure.of, self._attachments(event)) if f.tests)
        return next(of_steps, None) or next(of_logs, None)

    def _original_failure(self, event: Event, variables: Mapping[str, str]) -> Failure | None:
        """Find what failed by running the check on its own source, if it fails as recorded."""
        if not commit_named(self.stores.store.root, source_part(event, "commit")):
            return None
        ran = self._run(event, "original", variables)
        is_as_recorded = ran.exit_code == exit_code_of(event) and not ran.trouble
        return Failure.of(ran.output) if is_as_recorded else None

    def _outputs_of_steps(self, event: Event) -> Iterator[str]:
        commands = [(fields or {}).get("command") for fields in (event.case, event.check)]
        for node_id in event.trace_refs:
            step = traced_step(self.stores, event, node_id) or {}
            meta = step.get("meta")
            if isinstance(meta, dict) and meta.get("command", "") in commands:
                body = self.stores.body(output_of(step))
                yield body.decode(errors="replace") if body else str(meta.get("error", ""))

    def _attachments(self, event: Event) -> Iterator[str]:
        bodies = filter(None, map(self.stores.body, event.evidence_refs))
        return (body.decode(errors="replace") for body in bodies)
