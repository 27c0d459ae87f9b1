"""Turns collected text into safe HTML: escaped, with links and highlighted quotes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup, escape

from glaneur.capture.words import locate
from glaneur.store.masking import mask

WEB_ADDRESS = re.compile(r"https?://[^\s\\<>\"]+", re.IGNORECASE)
REFERENCE = re.compile(r"`([^`\n]{1,300})`|blobs/([0-9a-f]{64})|(?<=\[)run (\d{1,18})")


def web_link(address: str) -> Markup:
    """Link an http(s) address, with no referrer. Anything else, or one with a secret, stays text."""
    shown = mask(address)
    if shown != address or not WEB_ADDRESS.fullmatch(address):
        return escape(shown)
    return Markup('<a href="{0}" rel="noreferrer nofollow" target="_blank">{0}</a>').format(address)


def prose(text: str, root: str) -> Markup:
    """Mark a message's commands as code, and link the blobs and runs that it names."""
    pieces, done = [], 0
    for found in REFERENCE.finditer(text):
        command, blob, run = found.groups()
        if command:
            marked = Markup("<code>{}</code>").format(command)
        elif blob:
            marked = Markup('<a href="{}/blobs/{}" target="_blank">{}</a>').format(root, blob, blob[:8])
        else:
            marked = Markup('<a href="{}/runs/{}">{}</a>').format(root, run, found[0])
        pieces += [text[done : found.start()], marked]
        done = found.end()
    return Markup().join([*pieces, text[done:]])


def plain(value: object) -> str:
    """Write any JSON value on one line."""
    if isinstance(value, list):
        return "; ".join(map(plain, value))
    if isinstance(value, dict):
        return ", ".join(plain(inner) for inner in value.values() if inner not in (None, [], ""))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


@dataclass(frozen=True)
class Segment:
    """A stretch of text in which no quote starts or ends."""

    text: str
    fields: tuple[str, ...]
    """The fields whose quote it is part of."""
    opens: tuple[str, ...]
    """The fields whose quote starts here."""


def highlight(text: str, quotes: Mapping[str, str]) -> list[Segment]:
    """Cut the text wherever a quote starts or ends. Quotes may overlap."""
    spans = {name: span for name, quote in quotes.items() if (span := _span(quote, text))}
    cuts = sorted({0, len(text), *(edge for span in spans.values() for edge in span)})
    return [
        Segment(
            text[start:end],
            tuple(name for name, (first, last) in spans.items() if first <= start < last),
            tuple(name for name, (first, _) in spans.items() if first == start),
        )
        for start, end in pairwise(cuts)
    ]


def _span(quote: str, text: str) -> tuple[int, int] | None:
    spelling = quote if quote in text else locate(quote[:300], text)
    if not spelling:
        return None
    # Whole words first, so that "5 €" is not marked inside "15 €".
    whole = re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", text)
    start = whole.start() if whole else text.find(spelling)
    return (start, start + len(spelling)) if start >= 0 else None
