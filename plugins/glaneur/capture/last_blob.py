"""The entries of a feed come one after another and share a blob, which is parsed only for the first."""

import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from glaneur.capture.content import Raw

T = TypeVar("T")
P = ParamSpec("P")


def once_per_blob(parse: Callable[Concatenate[Raw, P], T]) -> Callable[Concatenate[Raw, P], T]:
    # Each thread works on a site of its own.
    last = threading.local()

    def remembered(raw: Raw, /, *args: P.args, **kwargs: P.kwargs) -> T:
        blob = (raw.body, raw.content_type, args, kwargs)
        if getattr(last, "blob", None) != blob:
            last.parsed = parse(raw, *args, **kwargs)
        # Holding the very object lets the next comparison end at its identity.
        last.blob = blob
        parsed: T = last.parsed
        return parsed

    return remembered
