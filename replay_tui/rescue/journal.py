"""Recording a rescue as a run, with a step for each thing as it happens."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.nodes import Kind, Node
from replay_tui.core.model.records import Record, Result, Run, Step
from replay_tui.core.store.operations import add_fix
from replay_tui.core.store.store import Store
from replay_tui.rescue.testing.results import Results

Write = Callable[[Sequence[Record]], Node]


class Journal:
    """Records a rescue as a run.

    `write` stores records as an import would, and gives the step that they made.
    """

    def __init__(self, store: Store, run: Run, write: Write, now: Callable[[], datetime]) -> None:
        self.run, self.now = run, now
        self._store, self._write = store, write
        self._keys = count()
        self._said: list[str] = []
        self._tokens = 0
        self._standing: list[tuple[Node, Edit]] = []
        self._rolled_back: list[tuple[Node, Edit]] = []

    def note_response(self, text: str, tokens: int) -> None:
        """Keep what the model said, and what that cost, for the next step to carry."""
        if text.strip():
            self._said.append(text)
        self._tokens += tokens

    def say(self, kind: Kind, text: str) -> Node:
        """Record a prompt or a message."""
        return self._write([self.run, self._step(kind, self.now(), text=text)])

    def record_last_message(self) -> None:
        """Record as a message what the model said after its last call."""
        if said := self._take_said():
            self.say("message", said)

    def call(
        self,
        tool: str,
        kind: Kind,
        started: datetime,
        output: str,
        *,
        failed: bool,
        exit_code: int | None = None,
        **step_fields: Any,
    ) -> Node:
        """Record a tool call and its result. `step_fields` are further fields of its `Step`."""
        step = self._step(kind, started, tool=tool, said=self._take_said(), **step_fields)
        result = Result(
            run=step.run,
            key=step.key,
            failed=failed,
            output=output,
            exit_code=exit_code,
            at=self.now(),
        )
        node = self._write([self.run, step, result])
        self._record_as_fix(node, () if failed else step.edits)
        return node

    def record_tests(
        self,
        command: str,
        started: datetime,
        results: Results,
        *,
        failed: bool,
        notes: Sequence[str] = (),
    ) -> Node:
        """Record a test run that the rescue made by itself. `notes` go above its output."""
        output = "\n".join([*notes, results.output])
        fields: Json = {"command": command, "exit_code": results.exit_code}
        return self.call("run_tests", "command", started, output, failed=failed, **fields)

    def record_review(self, started: datetime, patch: str, reason: str, *, approved: bool) -> None:
        """Record a review that the rescue asked the critic for."""
        word = "approved" if approved else "not approved"
        fields: Json = {"subject": word, "arguments": {"patch": patch}}
        self.call("critic_review", "other", started, reason or word, failed=not approved, **fields)

    def roll_back(self) -> None:
        """Note that the edits so far were rolled back, so that the next patch is a fix of them."""
        self._rolled_back += self._standing
        self._standing = []

    def _step(self, kind: Kind, at: datetime, **fields: Any) -> Step:
        tokens, self._tokens = self._tokens, 0
        return replace(
            Step(run=self.run.id, key=str(next(self._keys)), kind=kind, at=at, tokens=tokens),
            **fields,
        )

    def _take_said(self) -> str:
        said, self._said = self._said, []
        return "\n\n".join(said)

    def _record_as_fix(self, node: Node, edits: Sequence[Edit]) -> None:
        """Record a patch as a fix of those whose lines it takes out, and of rolled-back ones."""
        if not edits:
            return
        replaced = [
            pair for pair in self._standing if any(_takes_out(edit, pair[1]) for edit in edits)
        ]
        self._standing = [pair for pair in self._standing if pair not in replaced]
        for earlier in dict.fromkeys(step for step, _ in (*self._rolled_back, *replaced)):
            meta = {"impactFrom": "named", "files": list(node.files), "tags": ["rescue"]}
            add_fix(
                self._store,
                earlier.id,
                f"replaced by {node.label}",
                meta,
                lambda *_: (),
                self.now(),
            )
        self._rolled_back = []
        self._standing += [(node, edit) for edit in edits]


def _takes_out(later: Edit, earlier: Edit) -> bool:
    """Tell whether an edit removes a line that an earlier one added."""
    added = set(split_lines(earlier.new)) - set(split_lines(earlier.before or ""))
    remaining = set(split_lines(later.applied_to(later.before or "") or ""))
    return later.path == earlier.path and not added <= remaining
