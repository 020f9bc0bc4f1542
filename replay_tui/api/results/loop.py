"""Findings, the policy and replay reports, with their wording."""

from replay_tui.loop.cost import FindingCost
from replay_tui.loop.findings import SEVERITIES, Decision, Finding
from replay_tui.loop.passes import PassResult
from replay_tui.loop.policy.catalogue import AnalyzerInfo, Parameter
from replay_tui.loop.policy.file import as_toml
from replay_tui.loop.policy.history import PolicyState
from replay_tui.loop.remedies import Remedy
from replay_tui.loop.replay import wording
from replay_tui.loop.replay.comparison import Pair, guards_by_arm, pair_up, setting_changes
from replay_tui.loop.replay.report import Guard, JudgedFinding, MatchedCall, Report, Tally
from replay_tui.loop.replay.report_markdown import as_markdown
from replay_tui.loop.replay.request import ReplayRequest
from replay_tui.loop.replay.wording import setting_value
from replay_tui.loop.rules.condition import KINDS
from replay_tui.loop.rules.drafting import Draft
from replay_tui.loop.rules.rule import GUARD_ACTIONS
from replay_tui.loop.suggestions import Suggestion

__all__ = [
    "GUARD_ACTIONS",
    "KINDS",
    "SEVERITIES",
    "AnalyzerInfo",
    "Decision",
    "Draft",
    "Finding",
    "FindingCost",
    "Guard",
    "JudgedFinding",
    "MatchedCall",
    "Pair",
    "Parameter",
    "PassResult",
    "PolicyState",
    "Remedy",
    "ReplayRequest",
    "Report",
    "Suggestion",
    "Tally",
    "as_markdown",
    "as_toml",
    "guards_by_arm",
    "pair_up",
    "setting_changes",
    "setting_value",
    "wording",
]
