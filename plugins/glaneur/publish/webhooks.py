"""Signs a message as Standard Webhooks prescribes, and posts it to the user's receiver."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import httpx
from standardwebhooks import Webhook
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random_exponential
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from glaneur.errors import GlaneurError, first_line

TIMEOUT = httpx.Timeout(20, connect=5)
# These say nothing about one message: the address, the secret or the receiver itself is at fault.
OUT_OF_SERVICE = {401, 403, 404, 405, 407, 408, 410, 429, 502, 503, 504}
RETRY_AFTER = Retry(retry_after_max=24 * 3600)
# A pause of up to this many seconds is waited out, twice a message. A longer one is left to a later run.
PATIENCE = 30
PAUSES = 2


class ReceiverDownError(GlaneurError):
    """The receiver takes no message for now. `pause` is the seconds that it asks to be left alone."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


class RefusalError(GlaneurError):
    """The receiver would not take this message. Unless `final`, it broke down over it."""

    def __init__(self, message: str, final: bool) -> None:
        super().__init__(message)
        self.final = final


class Receiver:
    def __init__(self, client: httpx.Client, url: str, secret: str) -> None:
        self._client, self._url, self._signer = client, url, Webhook(secret)

    def send(self, message_id: str, payload: Mapping[str, Any]) -> None:
        body = json.dumps(payload, ensure_ascii=False)
        for _ in range(PAUSES):
            try:
                return self._offer(message_id, body)
            except ReceiverDownError as error:
                if error.pause is None or error.pause > PATIENCE:
                    raise
                time.sleep(error.pause)
        return self._offer(message_id, body)

    def _offer(self, message_id: str, body: str) -> None:
        try:
            status, words, pause = self._post(message_id, body)
        except httpx.HTTPError as error:
            raise ReceiverDownError(f"{type(error).__name__}: {first_line(error)}") from error
        answer = f"HTTP {status} {words}".strip()
        if status in OUT_OF_SERVICE or httpx.codes.is_redirect(status):
            raise ReceiverDownError(answer, pause)
        if not httpx.codes.is_success(status):
            raise RefusalError(answer, final=httpx.codes.is_client_error(status))

    @retry(
        retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError)),
        stop=stop_after_attempt(3),
        wait=wait_random_exponential(0.5),
        reraise=True,
    )
    def _post(self, message_id: str, body: str) -> tuple[int, str, float | None]:
        """Return the status, the first words of the answer, and the pause that it asks for."""
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        with self._client.stream("POST", self._url, content=body, headers=headers, timeout=TIMEOUT) as answer:
            words = " ".join(next(answer.iter_text(300), "").split())
            return answer.status_code, words, _pause(answer.headers.get("retry-after", ""))


def _pause(retry_after: str) -> float | None:
    with suppress(InvalidHeader, ValueError, OverflowError):
        return RETRY_AFTER.parse_retry_after(retry_after)
    return None
