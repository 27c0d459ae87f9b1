"""Reads a file given to `glaneur import`: Sweden's export, one filing, or a ZIP of filings."""

import re

from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest
from glaneur.capture import archives
from glaneur.capture.content import Raw
from glaneur.capture.decoding import decode
from glaneur.datasets.filings import fi_export, formats
from glaneur.datasets.importing import Contents, Problem
from glaneur.errors import CaptureError
from glaneur.messages import Message

CONTENT_TYPE = "application/octet-stream"
COMMA_BEFORE_THREE = re.compile(r"[1-9]\d{0,2},\d{3}")
ENGLISH_FIGURE = re.compile(r"[\d ,]+\.(?:\d\d?|\d{4,})|\d{1,3}(?:,\d{3}){2,}")


def contents_of(raw: Raw) -> Contents:
    is_text = not archives.is_zip(raw.body) and not formats.is_pdf(raw.body)
    if is_text and fi_export.is_export(decode(raw.body)):
        export = fi_export.parse_export(raw)
        _refuse_ambiguous_commas(export)
        problems = [Problem(line, problem) for line, problem in export.problems.items()]
        return Contents(
            CONTENT_TYPE, {"": export.entries(raw.url, 0)} if export.filings else {}, problems=problems
        )
    if not (forms := formats.capture(raw).structured):
        raise CaptureError(
            Message(
                "not_a_form", "It is in no regulator's form. Free text is read only from a connector's links."
            )
        )
    return Contents(CONTENT_TYPE, {"": [Entry(raw.url, raw.url, "html", 0, "", digest(forms))]})


def _refuse_ambiguous_commas(export: fi_export.Export) -> None:
    """Refuse a Swedish export that was saved again in English, where "25,000" would be read as 25."""
    rows = (row for rows in export.filings.values() for row in rows if row["language"] == "sv")
    figures = [row.get(name, "") for row in rows for name in ("volume", "price")]
    english = next(filter(ENGLISH_FIGURE.fullmatch, figures), None)
    if english and (ambiguous := next(filter(COMMA_BEFORE_THREE.fullmatch, figures), None)):
        raise CaptureError(
            Message(
                "ambiguous_comma",
                "The comma of {given!r} may mark decimals or thousands, since the file also has "
                "{other!r}. Import the export as it was downloaded, or save it with no thousands "
                "separator.",
                given=ambiguous,
                other=english,
            )
        )
