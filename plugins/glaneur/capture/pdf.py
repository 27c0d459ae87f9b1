"""Capture a PDF, such as a poster or a programme: its text, with the largest letters as its heading."""

import logging
import math
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError

from glaneur.capture.content import Capture, Raw
from glaneur.capture.typeset import Sized, capture_lines
from glaneur.capture.words import tidy
from glaneur.errors import CaptureError, first_line
from glaneur.messages import Message

MOST_PAGES = 500
MOST_MEGABYTES = 20
STAMP = 80
PIECES_AROUND = 300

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
    pages = _read(raw.body)
    scans: dict[int, list[Sized]] = {}
    if suspects := [number for number, lines in enumerate(pages) if _says_too_little(lines)]:
        from glaneur.capture.scans import read_scans

        read = read_scans(raw.body, suspects)
        scans = {number: lines for number, lines in read.items() if _length(lines) > _length(pages[number])}
    lines = [line for number, own in enumerate(pages) for line in scans.get(number, own)]
    if not lines:
        raise CaptureError(Message("pdf_blank", "No text could be read in the PDF."))
    return capture_lines(raw.url, lines, scanned=bool(scans))


def _says_too_little(lines: Sequence[Sized]) -> bool:
    """Say whether a page may be a scan, with at most a number or the scanner's stamp as its text."""
    return _length(lines) < STAMP


def _length(lines: Sequence[Sized]) -> int:
    return sum(len(text) for text, _ in lines)


def _read(body: bytes) -> list[list[Sized]]:
    try:
        pages = PdfReader(BytesIO(body)).pages
        count = len(pages)
        lines = [list(_lines(page)) for page in pages] if count <= MOST_PAGES else []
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
    texts = list(sizes)
    for row, line in enumerate(lines):
        if not any(map(str.isalnum, line)):
            continue
        # Pieces come in the order of the lines, so on a crowded page only the nearest are tried.
        at = row * len(texts) // len(lines)
        near = [line] if line in sizes else texts[max(at - PIECES_AROUND, 0) : at + PIECES_AROUND]
        longest = max((text for text in near if text in line), key=len, default=None)
        yield line, sizes[longest] if longest else 0
