"""Decodes the bytes of a text file."""

import charset_normalizer

from glaneur.errors import CaptureError
from glaneur.messages import Message
from glaneur.store.masking import storable

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def decode(body: bytes) -> str:
    best = charset_normalizer.from_bytes(body, cp_isolation=ENCODINGS, threshold=1).best()
    if best is None:
        raise CaptureError(
            Message("not_text", "This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        )
    return storable(str(best)).removeprefix("\ufeff")
