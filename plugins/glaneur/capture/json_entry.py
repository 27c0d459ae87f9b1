"""Captures JSON: a whole response, or the entry of a feed that a JSON pointer locates."""

import json
from typing import Any

from jsonpointer import JsonPointerException, resolve_pointer

from glaneur.capture.content import Capture, Raw
from glaneur.capture.memo import once_per_blob
from glaneur.errors import CaptureError
from glaneur.messages import Message
from glaneur.store.masking import storable


def parse_json(raw: Raw) -> Any:
    try:
        return json.loads(raw.body, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise CaptureError(Message("not_json", "This is not JSON: {cause}.", cause=error)) from error


def pick(value: Any, pointer: str) -> Any:
    """Return what a JSON pointer locates, or None. Its first slash may be left out."""
    return resolve_pointer(value, f"/{pointer.removeprefix('/')}", None)


def cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): cleaned(item) for name, item in value.items()}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    return storable(value) if isinstance(value, str) else value


_parsed = once_per_blob(parse_json)


def capture_json(raw: Raw) -> Capture:
    try:
        entry = resolve_pointer(_parsed(raw), raw.locator or "")
    except JsonPointerException as error:
        raise CaptureError(
            Message("json_entry_missing", "The JSON holds nothing at {pointer}.", pointer=raw.locator)
        ) from error
    if not isinstance(entry, dict):
        raise CaptureError(
            Message(
                "not_a_json_object", "Expected a JSON object, and found {kind}.", kind=type(entry).__name__
            )
        )
    return Capture(url=raw.url, structured=[cleaned(entry)])
