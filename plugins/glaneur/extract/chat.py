"""One exchange with an OpenAI-compatible `/chat/completions`, and what its failures mean."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, Field, ValidationError
from tenacity import RetryCallState, retry, retry_if_exception_type, retry_if_result, stop_after_attempt

from glaneur.errors import ModelUnavailableError, RefusedError, ReplyError, first_line
from glaneur.language import _
from glaneur.messages import Message, quote

SHORTEST_WAIT, LONGEST_WAIT = 300, 1200
TIMEOUT = httpx.Timeout(SHORTEST_WAIT, connect=5)
# A slow processor reads about ten tokens a second, of four characters each, and writes two.
SECONDS_A_CHARACTER, SECONDS_A_TOKEN = 0.025, 0.5
LONGEST_PAUSE = 60
REASONING_TOKENS = 4000
PAGE_AT_FAULT = re.compile(
    r"context.{0,12}(length|size|window)|too (long|large)|content.(filter|policy)", re.I
)
# Local servers need these to be repeatable and to stop. Some hosted models refuse them by name.
OPTIONS = ("max_tokens", "temperature", "maxLength")
ADVICE = {401: "GLANEUR_LLM_KEY", 403: "GLANEUR_LLM_KEY", 404: _("GLANEUR_LLM_URL and GLANEUR_LLM_MODEL")}


class ChatMessage(BaseModel):
    content: str | None = None
    refusal: str | None = None


class Choice(BaseModel):
    message: ChatMessage
    finish_reason: str | None = None


class Tokens(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Tokens | None = None
    repeated: bool = False
    """Whether it was counted already, when an earlier attempt at its page took it from a batch."""

    @property
    def tokens(self) -> int:
        return self.usage.prompt_tokens + self.usage.completion_tokens if self.usage else 0


def timeout_for(request: dict[str, Any]) -> httpx.Timeout:
    """Return how long to wait for a reply, which comes all at once: longer for a long question or reply."""
    reading = SECONDS_A_CHARACTER * sum(len(message["content"]) for message in request["messages"])
    writing = SECONDS_A_TOKEN * request.get("max_tokens", request.get("max_completion_tokens", 0))
    return httpx.Timeout(min(SHORTEST_WAIT + reading + writing, LONGEST_WAIT), connect=TIMEOUT.connect)


def _pause(state: RetryCallState) -> float:
    answered = state.outcome is not None and not state.outcome.failed
    asked = state.outcome.result().headers.get("retry-after", "") if state.outcome and answered else ""
    return min(float(asked), LONGEST_PAUSE) if asked.isdecimal() else 0.5 * state.attempt_number


def _without(keyword: str, schema: Any) -> Any:
    if isinstance(schema, dict):
        return {key: _without(keyword, value) for key, value in schema.items() if key != keyword}
    return [_without(keyword, item) for item in schema] if isinstance(schema, list) else schema


@dataclass
class Chat:
    url: str
    key: str | None = field(repr=False)
    _refused: set[str] = field(default_factory=set)
    _client: httpx.Client = field(default_factory=lambda: httpx.Client(timeout=TIMEOUT))

    def close(self) -> None:
        self._client.close()

    def complete(self, request: dict[str, Any]) -> Completion:
        # Other threads may learn of a refusal meanwhile.
        refused = set(self._refused)
        with self._reaching():
            response = self._post(self.adapted(request))
        if response.is_success:
            try:
                return Completion.model_validate_json(response.content)
            except ValidationError:
                raise self.unavailable(
                    Message("not_the_chat_api", "does not speak the OpenAI chat API"), "GLANEUR_LLM_URL"
                ) from None
        status, said = response.status_code, self._complaint(response)
        if status == 413 or (status in (400, 422, 500) and PAGE_AT_FAULT.search(str(said))):
            raise ReplyError(
                Message("page_refused_by_model", "The model cannot take this page: {cause}", cause=said)
            )
        if status in (400, 422) and (named := {o for o in OPTIONS if o in response.text} - refused):
            self._refused |= named
            return self.complete(request)
        error = self.unavailable(
            Message("model_status", "answered HTTP {status} ({cause})", status=status, cause=said),
            ADVICE.get(status, _("the model's server")),
        )
        raise RefusedError(error.message) if status in (400, 422) else error

    def call(self, method: str, path: str, missing_ok: bool = False, **options: Any) -> httpx.Response:
        """Call another part of the API, once."""
        with self._reaching():
            response = self._send(method, path, **options)
        if response.is_success or (missing_ok and response.status_code == 404):
            return response
        said = Message(
            "model_status_at_path",
            "answered HTTP {status} to {path} ({cause})",
            status=response.status_code,
            path=path,
            cause=self._complaint(response),
        )
        raise self.unavailable(said, _("GLANEUR_LLM_KEY and GLANEUR_LLM_BATCH"))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise self.unavailable(
                Message("model_silent", "does not answer ({cause})", cause=first_line(error)),
                "GLANEUR_LLM_URL",
            ) from None

    def adapted(self, request: dict[str, Any]) -> dict[str, Any]:
        body = {name: value for name, value in request.items() if name not in self._refused}
        if "max_tokens" in self._refused:
            body["max_completion_tokens"] = request["max_tokens"] + REASONING_TOKENS
        if "maxLength" in self._refused:
            body["response_format"] = _without("maxLength", request["response_format"])
        return body

    @retry(
        retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError))
        | retry_if_result(lambda response: response.status_code in (408, 429) or response.is_server_error),
        stop=stop_after_attempt(3),
        wait=_pause,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    def _post(self, body: dict[str, Any]) -> httpx.Response:
        return self._send("POST", "/chat/completions", json=body, timeout=timeout_for(body))

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        return self._client.request(method, self.url.rstrip("/") + path, headers=headers, **options)

    def _complaint(self, response: httpx.Response) -> Message:
        # Providers echo part of a wrong key, so what they say about one is never repeated.
        if response.status_code in (401, 403):
            return Message("key_refused", "the key is refused")
        found = re.search(
            r'"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\["\\/nt]|\\u[0-9a-f]{4})*")', response.text
        )
        said = json.loads(found[1], strict=False) if found else response.reason_phrase
        return quote(" ".join(self._masked(said).split())[:200])

    def _masked(self, text: str) -> str:
        return text.replace(self.key, "***") if self.key else text

    def unavailable(self, what: Message, check: str) -> ModelUnavailableError:
        """Return the error that says `what` the model's server does, and which setting to `check`."""
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        return ModelUnavailableError(
            Message(
                "model_unavailable",
                "The model at {host} {what}. Check {check:translated}.",
                host=host,
                what=what.edited(self._masked),
                check=check,
            )
        )
