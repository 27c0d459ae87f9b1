"""Small PDFs, written by pypdf."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

FONT = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica", "/Encoding": "/WinAnsiEncoding"}


def pdf(*lines, pages=1, password=None):
    """Each line is its text, or its text and the size of its letters."""
    sized = [line if isinstance(line, tuple) else (line, 11) for line in lines]
    writer = PdfWriter()
    for _ in range(pages):
        page, content = writer.add_blank_page(595, 842), StreamObject()
        content.set_data(
            b"".join(
                b"BT /F %d Tf 50 %d Td <%s> Tj ET\n"
                % (size, 800 - 40 * row, text.encode("cp1252").hex().encode())
                for row, (text, size) in enumerate(sized)
            )
        )
        font = DictionaryObject({NameObject(key): NameObject(value) for key, value in FONT.items()})
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    written = BytesIO()
    writer.write(written)
    return written.getvalue()
