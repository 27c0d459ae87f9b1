"""Reads, by OCR, the pages of a PDF whose words are pictures or outlines."""

from collections.abc import Sequence
from contextlib import closing

import pypdfium2
from PIL.Image import Image
from pypdfium2.raw import FPDF_PAGEOBJ_PATH

from glaneur.capture.image import check_pixels
from glaneur.capture.ocr import LONGEST_SIDE, ONE_AT_A_TIME, read_pictures
from glaneur.capture.typeset import Sized
from glaneur.errors import CaptureError
from glaneur.messages import Message

MOST_SCANS = 50
SMALLEST_SCAN = 100_000
"""In pixels. Less is a logo."""
FEWEST_OUTLINES = 20
LETTER_IN_BOX = 0.8


def read_scans(body: bytes, suspects: Sequence[int]) -> dict[int, list[Sized]]:
    """Return the lines, sized in points, of those of these pages that show more than their text."""
    with ONE_AT_A_TIME:
        try:
            with closing(pypdfium2.PdfDocument(body)) as document:
                return _read(document, [number for number in suspects if _is_drawn(document, number)])
        except pypdfium2.PdfiumError as error:
            raise CaptureError(Message("pdf_damaged", "The PDF is damaged: {cause}", cause=error)) from None


def _is_drawn(document: pypdfium2.PdfDocument, number: int) -> bool:
    pixels = outlines = 0
    with closing(document[number]) as page:
        for thing in page.get_objects():
            outlines += thing.type == FPDF_PAGEOBJ_PATH
            if isinstance(thing, pypdfium2.PdfImage):
                width, height = thing.get_px_size()
                check_pixels(width, height)
                pixels += width * height
    return pixels >= SMALLEST_SCAN or outlines >= FEWEST_OUTLINES


def _read(document: pypdfium2.PdfDocument, numbers: Sequence[int]) -> dict[int, list[Sized]]:
    if len(numbers) > MOST_SCANS:
        raise CaptureError(
            Message(
                "too_many_scans",
                "The PDF has {count} scanned pages, and {limit} is the most that is read.",
                count=len(numbers),
                limit=MOST_SCANS,
            )
        )
    scales = {number: (LONGEST_SIDE - 1) / max(*document.get_page_size(number), 1) for number in numbers}
    pages = read_pictures(_render(document, *scaled) for scaled in scales.items()) if numbers else []
    return {
        number: [(text, round(size * LETTER_IN_BOX / scales[number])) for text, size in lines]
        for number, lines in zip(numbers, pages, strict=True)
    }


def _render(document: pypdfium2.PdfDocument, number: int, scale: float) -> Image:
    with closing(document[number]) as page, closing(page.render(scale=scale)) as bitmap:
        picture: Image = bitmap.to_pil().convert("RGB")
    return picture
