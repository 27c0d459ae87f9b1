"""The entries of a feed come one after another and share a blob, which is parsed only for the first."""

import threading
from collections.abc import Callable
from typing import TypeVar

from glaneur.capture.content import Raw

T = TypeVar("T")


def once_per_blob(parse: Callable[[Raw], T]) -> Callable[[Raw], T]:
    # Each thread works on a site of its own.
    last = threading.local()

    def remembered(raw: Raw) -> T:
        blob = (raw.body, raw.content_type)
        if getattr(last, "blob", None) != blob:
            last.parsed = parse(raw)
        # Holding the very object lets the next comparison end at its identity.
        last.blob = blob
        parsed: T = last.parsed
        return parsed

    return remembered
