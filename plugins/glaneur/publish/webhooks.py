"""Signs a message as Standard Webhooks prescribes, and posts it to the user's receiver."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import httpx
from standardwebhooks import Webhook
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from glaneur.errors import GlaneurError, first_line

TIMEOUT = httpx.Timeout(20, connect=5)
# These say nothing about one message: the address, the secret or the receiver itself is at fault.
OUT_OF_SERVICE = {401, 403, 404, 405, 407, 408, 410, 429, 502, 503, 504}


class ReceiverDownError(GlaneurError):
    """The receiver takes no message for now."""


class RefusalError(GlaneurError):
    """The receiver would not take this message. Unless `final`, it broke down over it."""

    def __init__(self, message: str, final: bool) -> None:
        super().__init__(message)
        self.final = final


class Receiver:
    def __init__(self, client: httpx.Client, url: str, secret: str) -> None:
        self._client, self._url, self._signer = client, url, Webhook(secret)

    def send(self, message_id: str, payload: Mapping[str, Any]) -> None:
        try:
            status, words = self._post(message_id, json.dumps(payload, ensure_ascii=False))
        except httpx.HTTPError as error:
            raise ReceiverDownError(f"{type(error).__name__}: {first_line(error)}") from error
        answer = f"HTTP {status} {words}".strip()
        if status in OUT_OF_SERVICE or httpx.codes.is_redirect(status):
            raise ReceiverDownError(answer)
        if not httpx.codes.is_success(status):
            raise RefusalError(answer, final=httpx.codes.is_client_error(status))

    @retry(
        retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError)),
        stop=stop_after_attempt(3),
        wait=wait_random_exponential(0.5),
        reraise=True,
    )
    def _post(self, message_id: str, body: str) -> tuple[int, str]:
        """Return the status, and the first words of the answer."""
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        with self._client.stream("POST", self._url, content=body, headers=headers, timeout=TIMEOUT) as answer:
            return answer.status_code, " ".join(next(answer.iter_text(300), "").split())
