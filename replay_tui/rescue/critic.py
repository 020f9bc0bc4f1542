"""A second opinion on a patch: a separate request, with no tools."""

import json
import re
from typing import NamedTuple

from langchain_core.language_models import BaseChatModel

from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.rescue import prompts
from replay_tui.rescue.models import tokens_of
from replay_tui.rescue.waiting import BackgroundCall, Deadline, OutOfTime


class CriticVerdict(NamedTuple):
    approved: bool
    reason: str
    tokens: int = 0


def review(model: BaseChatModel, patch: str, failures: str, deadline: Deadline) -> CriticVerdict:
    """Ask the model whether the patch is a true repair. Anything but a clear yes is a no.

    The patch is never cut, since all of it is judged.
    """
    question = f"{prompts.shortened(failures, 4000)}\n\n## The patch\n\n{Redactor().text(patch)}"
    try:
        answer = BackgroundCall(deadline).run(
            lambda: model.invoke([("system", prompts.CRITIC), ("user", question)])
        )
    except OutOfTime:
        raise
    except Exception as error:
        return CriticVerdict(False, f"the critic failed ({one_line(str(error))})")
    try:
        verdict = json.loads(re.sub(r"\A```(?:json)?|```\Z", "", answer.text.strip()))
    except (ValueError, RecursionError):
        verdict = None
    if not isinstance(verdict, dict) or not isinstance(verdict.get("approved"), bool):
        return CriticVerdict(
            False,
            f"the critic's answer was no verdict ({one_line(answer.text, 100)})",
            tokens_of(answer),
        )
    return CriticVerdict(
        verdict["approved"], one_line(str(verdict.get("reason", "")), 600), tokens_of(answer)
    )
