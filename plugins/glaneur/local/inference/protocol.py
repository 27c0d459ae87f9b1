"""The part of OpenAI's chat API that the embedded model speaks. Anything else is refused by name."""

import secrets
import time
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

NO_LIMIT = 2**31


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Turn(_Closed):
    role: Literal["system", "user", "assistant"]
    content: str


class NamedSchema(_Closed):
    name: str = ""
    description: str = ""
    strict: bool | None = None
    definition: dict[str, Any] = Field(alias="schema")


class ResponseFormat(_Closed):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: NamedSchema | None = None

    @model_validator(mode="after")
    def _has_the_schema_that_it_announces(self) -> Self:
        if (self.type == "json_schema") != (self.json_schema is not None):
            raise ValueError("the type json_schema and the field json_schema go together")
        return self

    def definition(self) -> dict[str, Any] | None:
        if self.json_schema:
            return self.json_schema.definition
        return {"type": "object"} if self.type == "json_object" else None


class ChatRequest(_Closed):
    model: str
    messages: list[Turn] = Field(min_length=1)
    response_format: ResponseFormat = ResponseFormat()
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    # The likeliest reply is the only one that it writes.
    temperature: float | None = Field(None, ge=0, le=0)
    n: Literal[1] | None = None
    stream: Literal[False] | None = None

    def question(self) -> dict[str, Any]:
        """Return the arguments of `Generator.reply`."""
        return {
            "messages": [turn.model_dump() for turn in self.messages],
            "schema": self.response_format.definition(),
            "limit": self.max_completion_tokens or self.max_tokens or NO_LIMIT,
        }


def complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or "The request"
    return f"{place}: {'This is not supported' if first['type'] == 'extra_forbidden' else first['msg']}."


def completion(model: str, reply: dict[str, Any]) -> dict[str, Any]:
    message = {"role": "assistant", "content": reply["text"]}
    return {
        "id": f"chatcmpl-{secrets.token_hex(12)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [
            {"index": 0, "message": message, "finish_reason": "stop" if reply["finished"] else "length"}
        ],
        "usage": {
            "prompt_tokens": reply["prompt_tokens"],
            "completion_tokens": reply["tokens"],
            "total_tokens": reply["prompt_tokens"] + reply["tokens"],
            "prompt_tokens_details": {"cached_tokens": reply["cached_tokens"]},
        },
    }
