"""The three weeks in order: the agents' runs, and what the shop's owner does in git between."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from replay_tui.sample import claude_runs, codex_runs
from replay_tui.sample.codebase import FILES
from replay_tui.sample.repository import Checkout, Repository
from replay_tui.sample.scripted import Script, ScriptedRun
from replay_tui.sample.scripted_codex import ScriptedCodexRun

_OPUS, _SONNET, _GPT = "claude-opus-4-6", "claude-sonnet-4-5-20250929", "gpt-5.2-codex"


class StoryRun(NamedTuple):
    name: str
    started_at: datetime
    script: Script


@dataclass
class Story:
    """The runs so far, and the checkouts as those left them."""

    main: Checkout
    worktrees: list[Checkout] = field(default_factory=list)
    runs: list[StoryRun] = field(default_factory=list)

    def claude(
        self, start: datetime, work: Callable[[ScriptedRun, Checkout], None], model: str
    ) -> None:
        main = self.main
        script = ScriptedRun(work.__name__, start, main.files, model=model, branch=main.branch)
        work(script, main)
        self.runs.append(StoryRun(work.__name__, start, script))

    def codex(
        self,
        start: datetime,
        work: Callable[[ScriptedCodexRun, Checkout], None],
        checkout: Checkout,
    ) -> None:
        script = ScriptedCodexRun(work.__name__, start, checkout, _GPT)
        work(script, checkout)
        self.runs.append(StoryRun(work.__name__, start, script))


def tell_story() -> Story:
    main = Checkout(Repository(), "main", dict(FILES))
    story = Story(main)
    main.commit("Start the shop", _february(1, "16:00"))

    story.claude(_february(2, "09:40"), claude_runs.shipping, _SONNET)
    main.replace("src/shipping.py", "amount > FREE_FROM", "amount >= FREE_FROM")
    main.commit("Fix free shipping at exactly 5000", _february(2, "18:30"))
    story.claude(_february(3, "14:05"), claude_runs.stock_tests, _SONNET)
    story.claude(_february(5, "10:20"), claude_runs.out_of_stock, _SONNET)

    story.claude(_february(9, "11:00"), claude_runs.tax, _OPUS)
    main.push()
    story.claude(_february(11, "15:30"), claude_runs.linting, _SONNET)
    main.start_branch("receipts")
    story.claude(_february(13, "09:15"), claude_runs.receipts, _OPUS)

    story.codex(_february(16, "11:25"), codex_runs.receipt_prices, main)
    main.merge_into("main", _february(17, "09:00"))
    story.claude(_february(18, "13:45"), claude_runs.tidy, _OPUS)
    main.commit("Fix the cent that tax lost, and simplify is_empty", _february(18, "17:10"))
    main.push()
    story.worktrees.append(main.add_worktree("refunds"))
    story.codex(_february(19, "14:30"), codex_runs.refunds, story.worktrees[0])
    story.claude(_february(20, "10:10"), claude_runs.discounts, _OPUS)
    return story


def _february(day: int, time: str) -> datetime:
    return datetime.fromisoformat(f"2026-02-{day:02}T{time}Z")
