"""Captures JSON: a whole response, or the entry of a feed that a JSON pointer locates."""

import json
from typing import Any

from jsonpointer import JsonPointerException, resolve_pointer

from glaneur.capture.content import Capture, Raw
from glaneur.errors import CaptureError
from glaneur.store.masking import storable


def parse_json(raw: Raw) -> Any:
    try:
        return json.loads(raw.body, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise CaptureError(f"This is not JSON: {error}.") from error


def cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): cleaned(item) for name, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    return storable(value) if isinstance(value, str) else value


class JsonCapturer:
    """Remembers the last blob, since the entries of a feed come one after another and share it."""

    def __init__(self) -> None:
        self._last: tuple[bytes, Any] | None = None

    def __call__(self, raw: Raw) -> Capture:
        last = self._last
        if last is None or last[0] is not raw.body:
            last = self._last = (raw.body, parse_json(raw))
        try:
            entry = resolve_pointer(last[1], raw.locator or "")
        except JsonPointerException as error:
            raise CaptureError(f"The JSON holds nothing at {raw.locator}.") from error
        if not isinstance(entry, dict):
            raise CaptureError(f"Expected a JSON object, and found {type(entry).__name__}.")
        return Capture(url=raw.url, structured=[cleaned(entry)])


capture_json = JsonCapturer()
