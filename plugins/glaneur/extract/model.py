"""The language model, as readers see it: a question in, a valid JSON reply out, cached and counted."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from pydantic import BaseModel, ValidationError

from glaneur.errors import InputError, ModelUnavailableError, ReplyError, ServiceError

if TYPE_CHECKING:
    from glaneur.extract.chat import Chat
    from glaneur.settings import Settings

Reply = TypeVar("Reply", bound=BaseModel)

# One limit for each attempt. The second leaves room for a model that thinks before it answers.
TOKEN_LIMITS = (400, 2000)


@dataclass(frozen=True)
class Endpoint:
    url: str
    """The base address, which usually ends in `/v1`."""
    name: str
    key: str | None = field(default=None, repr=False)

    @classmethod
    def from_settings(cls, settings: "Settings") -> Self:
        if not re.fullmatch(r"https?://([^/\s\[\]]+|\[[\w:]+\](:\d+)?)(/\S*)?", settings.llm_url or ""):
            raise InputError("GLANEUR_LLM_URL must be an address such as http://localhost:11434/v1.")
        if not settings.llm_model:
            raise InputError("GLANEUR_LLM_URL is set, so GLANEUR_LLM_MODEL must name one of its models.")
        key = settings.llm_key.get_secret_value().strip() if settings.llm_key else None
        return cls(str(settings.llm_url), settings.llm_model, key)


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(vars(self)[name] + value for name, value in vars(other).items()))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*(vars(self)[name] - value for name, value in vars(other).items()))


class ReplyCache(Protocol):
    """Valid replies, by the SHA-256 of the request, which names the model."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, model: str, reply: str) -> None: ...


class Model:
    """`connect` is called on first need only, since it may have to start the embedded model."""

    def __init__(self, connect: Callable[[], Endpoint], cache: ReplyCache | None = None) -> None:
        self.usage = Usage()
        self.name: str | None = None
        self.trusted: dict[object, frozenset[str]] = {}
        """By exam, the fields on which this model has proved reliable."""
        self._connect = connect
        self._cache = cache
        self._chat: Chat | None = None
        self._outage: ServiceError | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._chat:
            self._chat.close()

    def ask(self, instructions: str, page: str, shape: type[Reply]) -> Reply:
        """Return the model's reply about a page. After one outage, every later question fails at once."""
        if self._outage:
            raise ModelUnavailableError(str(self._outage))
        try:
            chat = self._chat or self._open()
        except ServiceError as error:
            self._outage = error
            raise
        request = {
            "model": self.name,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": page}],
            "temperature": 0,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": shape.model_json_schema()},
            },
        }
        key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        if self._cache is not None and (kept := self._cache.get(key)) is not None:
            return shape.model_validate_json(kept)
        try:
            reply = self._valid_reply(chat, request, shape)
        except ModelUnavailableError as error:
            self._outage = error
            raise
        if self._cache is not None:
            self._cache.put(key, str(self.name), reply.model_dump_json())
        return reply

    def _open(self) -> "Chat":
        # Imported here so that commands which only load a dataset do not pay for the HTTP stack.
        from glaneur.extract.chat import Chat

        endpoint = self._connect()
        self.name, self._chat = endpoint.name, Chat(endpoint.url, endpoint.key)
        return self._chat

    def _valid_reply(self, chat: "Chat", request: dict[str, Any], shape: type[Reply]) -> Reply:
        for limit in TOKEN_LIMITS:
            completion = chat.complete({**request, "max_tokens": limit})
            choice, tokens = completion.choices[0], completion.usage
            self.usage += Usage(1, tokens.prompt_tokens, tokens.completion_tokens) if tokens else Usage(1)
            if choice.finish_reason == "length":
                fault = "was cut at the length limit"
            elif choice.message.refusal or choice.finish_reason == "content_filter":
                fault = "was a refusal"
            else:
                try:
                    return shape.model_validate_json(choice.message.content or "")
                except ValidationError:
                    fault = "was not the JSON asked for"
        raise ReplyError(f"The reply of {self.name} {fault}, after {len(TOKEN_LIMITS)} attempts.")
