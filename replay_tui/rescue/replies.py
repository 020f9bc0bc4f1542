"""Getting a whole reply from the model, or a clear error."""

import re
from collections.abc import Callable

from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage

from replay_tui.core.base.text import one_line
from replay_tui.rescue.files.workspace import CUT

# LangChain knows OpenAI's and Anthropic's words for it, but not those of llama.cpp or vLLM.
_OVERFLOW = re.compile(r"(?i)context[ _](?:size|length|window|limit)|request_too_large")
_CLEARED = f"{CUT} cleared to fit the context window. Ask again for what you need, in small parts.]"


class ModelFailed(Exception):
    """No usable answer came, even after the retries."""


class ContextOverflow(ModelFailed):
    def __init__(self, cause: str) -> None:
        super().__init__(f"its context window is too small ({cause})")


def reply_from(ask: Callable[[], BaseMessage]) -> AIMessage:
    """Ask the model, and turn whatever its client raises into `ModelFailed`."""
    try:
        message = ask()
    except Exception as error:
        cause = one_line(f"{type(error).__name__}: {error}", 400)
        if isinstance(error, ContextOverflowError) or _OVERFLOW.search(str(error)):
            raise ContextOverflow(cause) from error
        raise ModelFailed(cause) from error
    if not isinstance(message, AIMessage):
        raise ModelFailed("its answer was not a message")
    if _finish_reason(message) == "context_exceeded":
        raise ContextOverflow("its reply did not fit")
    return message


def refusal_in(message: AIMessage) -> str | None:
    """Give the words of a refusal, which may be none, or None if the reply is not one."""
    if _finish_reason(message) not in ("refusal", "content_filter"):
        return None
    refusals = (block for block in message.content_blocks if block["type"] == "refusal")
    return next((block.get("refusal") for block in refusals), None) or message.text


def is_cut_off(message: AIMessage) -> bool:
    return _finish_reason(message) == "length"


def tokens_of(message: AIMessage) -> int:
    return message.usage_metadata["total_tokens"] if message.usage_metadata else 0


def _finish_reason(message: AIMessage) -> object:
    return message.response_metadata.get("normalized_finish_reason")


class ContextTrimmer:
    """Has LangChain clear old tool calls and results from what is sent.

    A server does not say how large its window is, so nothing is cleared until it overflows.
    """

    def __init__(self, most_calls: int) -> None:
        self._edit = ClearToolUsesEdit(
            trigger=0, keep=most_calls, clear_tool_inputs=True, placeholder=_CLEARED
        )
        self.middleware = ContextEditingMiddleware(edits=[self._edit])

    def ask_until_it_fits(self, ask: Callable[[], BaseMessage], calls: int) -> AIMessage:
        """Ask the model, with half as many of the `calls` so far each time that it overflows."""
        # The next result may fit where the last did not.
        self._edit.keep = max(self._edit.keep, 1)
        while True:
            try:
                return reply_from(ask)
            except ContextOverflow:
                kept = min(self._edit.keep, calls)
                if not kept:
                    raise
                self._edit.keep = kept // 2
