"""Posters, drawn by PDFium, whose own fonts have accents."""

from io import BytesIO

import pypdfium2

from tests.capture.pdfs import pdf


def drawn(*lines):
    """Each line is its text and the size of its letters. The sheet ends below the last."""
    page = pypdfium2.PdfDocument(pdf(*lines))[0]
    margins = (0, 842 - 40 * len(lines) - 50, 100, 0)
    return page.render(scale=1.3, crop=margins, fill_color=(255, 220, 130, 255)).to_pil().convert("RGB")


def encoded(picture, format="PNG", **options):
    picture.save(written := BytesIO(), format, **options)
    return written.getvalue()


def poster(*lines):
    return encoded(drawn(*((line, 22) for line in lines)))
