"""Capture a PDF, such as a poster or a programme: its text, with the largest letters as its heading."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError

from glaneur.capture.abridge import abridge
from glaneur.capture.content import Capture, Raw
from glaneur.capture.words import tidy
from glaneur.errors import CaptureError, first_line
from glaneur.messages import Message

MOST_PAGES = 40
MOST_MEGABYTES = 20
FULL_LINE = 60

Sized = tuple[str, float]
"""A line, and the size of its letters."""

# pypdf logs each flaw that it repairs, and nobody who reads our log can act on those.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def capture_pdf(raw: Raw) -> Capture:
    if len(raw.body) > MOST_MEGABYTES * 2**20:
        raise CaptureError(
            Message(
                "pdf_too_large",
                "The PDF is larger than {limit} MB, the most that is read.",
                limit=MOST_MEGABYTES,
            )
        )
    lines = list(_unwrapped(_read(raw.body)))
    if not lines:
        raise CaptureError(
            Message(
                "pdf_without_text", "The PDF holds no text. It is probably a scan, and pictures are not read."
            )
        )
    letters: Counter[float] = Counter()
    for text, size in lines:
        letters[size] += len(text)
    body, usual = [text for text, _ in lines], letters.most_common(1)[0][0]
    heading = max(range(len(lines)), key=lambda row: lines[row][1])
    return Capture(
        url=tidy(raw.url),
        text=abridge(body, heading),
        heading=body[heading],
        subheadings={text: -round(size) for text, size in lines if size > usual and text != body[heading]},
        body="\n".join(body),
    )


def _read(body: bytes) -> list[Sized]:
    try:
        pages = PdfReader(BytesIO(body)).pages
        count = len(pages)
        lines = [line for page in pages for line in _lines(page)] if count <= MOST_PAGES else []
    except FileNotDecryptedError:
        raise CaptureError(Message("pdf_locked", "The PDF needs a password.")) from None
    except Exception as error:  # on a damaged file, pypdf raises built-in errors as well as its own
        raise CaptureError(
            Message("pdf_damaged", "The PDF is damaged: {cause}", cause=first_line(error))
        ) from None
    if count > MOST_PAGES:
        raise CaptureError(
            Message(
                "pdf_too_long",
                "The PDF has {count} pages, and {limit} is the most that is read.",
                count=count,
                limit=MOST_PAGES,
            )
        )
    return lines


def _lines(page: PageObject) -> Iterator[Sized]:
    pieces: list[Sized] = []

    def note(text: str, on_page: list[float], in_text: list[float], font: Any, size: float) -> None:
        pieces.append((tidy(text), round(size * math.hypot(*on_page[2:4]) * math.hypot(*in_text[2:4]), 1)))

    lines = [tidy(line) for line in page.extract_text(visitor_text=note).splitlines()]
    sizes = {text: size for text, size in pieces if any(map(str.isalnum, text))}
    for line in filter(lambda line: any(map(str.isalnum, line)), lines):
        longest = max((text for text in sizes if text in line), key=len, default=None)
        yield line, sizes[longest] if longest else 0


def _unwrapped(lines: list[Sized]) -> Iterator[Sized]:
    """Join the lines of one paragraph, and those of a title that is set on several."""
    largest = max((size for _, size in lines), default=0)
    is_title = sum(size == largest for _, size in lines) <= min(3, len(lines) / 2)
    held: Sized | None = None
    for text, size in lines:
        runs_on = held and len(held[0]) > FULL_LINE and text[0].islower()
        if held and size == held[1] and (runs_on or (is_title and size == largest)):
            held = (f"{held[0]} {text}", size)
        else:
            yield from [held] if held else []
            held = (text, size)
    yield from [held] if held else []
