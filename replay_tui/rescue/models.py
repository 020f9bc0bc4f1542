"""The chat model that a name such as `openai:gpt-4.1` stands for."""

import os

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from pydantic import SecretStr

from replay_tui.core.base.errors import InputError
from replay_tui.rescue.settings import Settings

_RETRIES = 3
_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}


class ModelFailed(Exception):
    """No usable answer came, even after the retries."""


def chat_model(settings: Settings) -> BaseChatModel:
    if not settings.model:
        raise InputError(
            "Name a model: --model openai:NAME or anthropic:NAME, or `model` in nova.config.yml."
        )
    provider, colon, name = settings.model.partition(":")
    if not colon:
        provider, name = "anthropic" if provider.startswith("claude") else "openai", provider
    if provider not in _KEYS or not name:
        raise InputError(
            f"{settings.model!r} is not openai:NAME or anthropic:NAME. For "
            f"another server, set OPENAI_BASE_URL."
        )
    server = os.environ.get(f"{provider.upper()}_BASE_URL")
    key = os.environ.get(_KEYS[provider]) or ("none" if server else "")
    if not key:
        raise InputError(
            f"Set {_KEYS[provider]}, or {provider.upper()}_BASE_URL for a server of your own."
        )
    common = {"model": name, "api_key": SecretStr(key), "base_url": server, "max_retries": _RETRIES}
    common |= {"temperature": settings.agent_temperature, "timeout": settings.timeout}
    if provider == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic.model_validate(
            common | {"max_tokens": 16_000, "disable_streaming": True}
        )
    from langchain_openai import ChatOpenAI

    only_chat = {"use_responses_api": False} if server else {}
    return ChatOpenAI.model_validate(common | only_chat | {"disable_streaming": True})


def tokens_of(message: AIMessage) -> int:
    return message.usage_metadata["total_tokens"] if message.usage_metadata else 0
