"""A second verdict on a patch: a separate request, with no tools."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from langchain_core.language_models import BaseChatModel

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.rescue import prompts
from replay_tui.rescue.replies import is_cut_off, refusal_in, reply_from, tokens_of
from replay_tui.rescue.waiting import BackgroundCall, Deadline

_MOST_ASKED = 2
_THOUGHT = re.compile(r"(?s)\A.*</think(?:ing)?>")
# An object that starts a line or a sentence, and so is not quoted within one.
_OBJECT = re.compile(r"(?m)(?:^|[.!:]|```(?:json)?)[ \t]*(?=\{)")
_APPROVED = re.compile(r'"approved"\s*:\s*(\w+)')


class CriticVerdict(NamedTuple):
    approved: bool
    reason: str
    tokens: int = 0


def review(model: BaseChatModel, patch: str, failures: str, deadline: Deadline) -> CriticVerdict:
    """Ask the model whether the patch is a true repair. Anything but a clear yes is a no.

    The patch is never cut, since all of it is judged. If no answer comes, `ModelFailed` is raised.
    """
    question = f"{prompts.shortened(failures, 4000)}\n\n## The patch\n\n{Redactor().text(patch)}"
    messages, tokens = [("system", prompts.CRITIC), ("user", question)], 0
    for _ in range(_MOST_ASKED):
        answer = BackgroundCall(deadline).run(lambda: reply_from(lambda: model.invoke(messages)))
        tokens += tokens_of(answer)
        is_whole = refusal_in(answer) is None and not is_cut_off(answer)
        if is_whole and (verdict := _verdict_in(answer.text, question)):
            reason = one_line(str(verdict.get("reason", "")), 600)
            return CriticVerdict(verdict["approved"], reason, tokens)
        messages[1] = ("user", f"{question}\n\n{prompts.ONLY_THE_VERDICT}")
    return CriticVerdict(False, f"its answer was no verdict ({one_line(answer.text, 100)})", tokens)


def _verdict_in(answer: str, question: str) -> Json | None:
    """Read the JSON object that ends an answer.

    It is no verdict if the answer holds another that differs, or if it is copied from the patch.
    """
    text = _THOUGHT.sub("", answer).strip().removesuffix("```").rstrip()
    if text.startswith("<think") or len(set(_APPROVED.findall(text))) != 1:
        return None
    for start in _OBJECT.finditer(text):
        with suppress(ValueError, RecursionError):
            verdict: Json = json.loads(source := text[start.end() :])
            is_copied = start.end() > 0 and source in question
            return verdict if isinstance(verdict.get("approved"), bool) and not is_copied else None
    return None
