"""A file given to `glaneur import`: Sweden's export, one filing, or a ZIP of filings."""

from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest
from glaneur.capture.content import Raw
from glaneur.capture.decoding import decode
from glaneur.datasets.filings import archives, fi_export, formats
from glaneur.datasets.importing import Contents, Problem
from glaneur.errors import CaptureError
from glaneur.messages import Message

CONTENT_TYPE = "application/octet-stream"


def contents_of(raw: Raw) -> Contents:
    is_text = not archives.is_zip(raw.body) and not formats.is_pdf(raw.body)
    if is_text and fi_export.is_export(decode(raw.body)):
        export = fi_export.parse_export(raw)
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
