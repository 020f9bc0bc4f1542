"""Working on one rule: drafting it from a step or a finding, and counting what it matches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from replay_tui.blame.lines import BlamedLine
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import EPOCH
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.facts import did_nothing
from replay_tui.core.store.detail import load_details
from replay_tui.core.store.store import Store
from replay_tui.loop.findings import Finding, suggested_instruction
from replay_tui.loop.policy.policy import Policy, policy_from_config
from replay_tui.loop.replay.backtest import Backtest
from replay_tui.loop.replay.report import Guard
from replay_tui.loop.rules.call import Call
from replay_tui.loop.rules.drafting import Draft, draft_from, draft_from_line
from replay_tui.loop.rules.recorded import call_of
from replay_tui.loop.timeline import Timeline
from replay_tui.loop.view import MissingEvidence

_STEPS_LOOKED_AT = 30


def draft_for_steps(
    store: Store, policy: Policy, step_ids: Sequence[str], message: str = ""
) -> Draft:
    if not (calls := _calls_among(store, step_ids)):
        raise InputError("A rule matches tool calls, and this step is not one. Choose a call.")
    return draft_from(calls, policy.analyzers, message)


def draft_for_line(store: Store, policy: Policy, path: str, line: BlamedLine) -> Draft:
    if not line.text.strip():
        raise InputError("This line is blank. Choose one with code that you want no more of.")
    writers = _calls_among(store, [line.step] if line.step else [])
    return draft_from_line(path, line.text, writers, policy.analyzers)


def _calls_among(store: Store, step_ids: Sequence[str]) -> list[Call]:
    graph = store.graph()
    steps = [step for step in map(graph.get, step_ids) if step and step.is_action]
    steps = steps[-_STEPS_LOOKED_AT:]
    with store.evidence() as evidence:
        details = load_details(evidence, steps)
    calls = []
    for step, detail in zip(steps, details, strict=True):
        call = call_of(step, detail, run_fact(graph, step.run, "folder"))
        # A refusal is no error of the call: the person objected to what it set out to do.
        calls.append(replace(call, error="") if did_nothing(step) else call)
    return calls


def draft_for_finding(store: Store, policy: Policy, finding: Finding) -> Draft:
    """Draft a guard against a finding. If a rule raised it, that rule becomes the guard."""
    raised_by = policy.analyzers.get(finding.analyzer)
    if raised_by and (rule := raised_by.rule):
        guard = "ask" if rule.guard == "off" and not rule.reads_errors else rule.guard
        return Draft(rule.name, rule.to_json() | {"guard": guard})
    message = suggested_instruction(finding) or finding.summary
    return draft_for_steps(store, policy, finding.evidence, message)


def try_rule(
    store: Store, name: str, table: Json, now: datetime, on_step: Callable[[], None]
) -> Guard:
    """Find all the calls so far that a rule matches, without replaying anything else."""
    rule = policy_from_config({name: {"match": {}} | table}, store.root).analyzers[name].rule
    assert rule is not None
    graph = store.graph()
    with store.evidence() as evidence:
        try:
            return Backtest(graph, Timeline(graph, evidence), EPOCH, now).of(rule, on_step)
        except MissingEvidence as error:
            raise InputError(f"The evidence of step {error} is missing. Import it again.") from None
