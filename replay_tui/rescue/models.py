"""The chat model that a name such as `openai:gpt-4.1` stands for."""

import os

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.rescue.settings import Settings

_RETRIES = 3
CRITIC_RETRIES = 8
"""With the clients' own pauses, about 40 seconds: a patch that passes is worth the wait."""
_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}


def chat_model(settings: Settings, retries: int = _RETRIES) -> BaseChatModel:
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
    common: Json = {"model": name, "api_key": SecretStr(key), "base_url": server}
    common |= {"max_retries": retries, "timeout": settings.timeout}
    # Many models reject any temperature but their own.
    if settings.agent_temperature is not None:
        common["temperature"] = settings.agent_temperature
    if provider == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic.model_validate(
            common | {"max_tokens": 16_000, "disable_streaming": True}
        )
    from langchain_openai import ChatOpenAI

    only_chat = {"use_responses_api": False} if server else {}
    return ChatOpenAI.model_validate(common | only_chat | {"disable_streaming": True})
