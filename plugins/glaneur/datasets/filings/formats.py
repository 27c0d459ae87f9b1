"""Tells a document's format by its bytes, captures it, and reads it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from glaneur.capture import archives
from glaneur.capture.abridge import abridge
from glaneur.capture.content import Capture, Raw
from glaneur.capture.decoding import decode
from glaneur.capture.words import tidy
from glaneur.datasets.filings import amf, amf_form, fi, fi_export, sec
from glaneur.datasets.filings.free_text import read_free_text
from glaneur.errors import CaptureError
from glaneur.extract.model import Model
from glaneur.extract.reading import Context, Reading
from glaneur.language import _
from glaneur.messages import Message

READERS = {"sec": sec.records, "amf": amf.records, "fi": fi.records}
NAMES = {
    "sec": Message("sec_form", "an SEC ownership form"),
    "amf": Message("amf_form", "an AMF notification"),
    "fi": Message("swedish_export", "Finansinspektionen's export"),
}
WEB_PAGE = re.compile(r"(?i)<(?:!doctype html|html|body|div|table|p)[\s>]")
# Markup, JSON, or three lines in a row that are each divided into cells.
STRUCTURED = re.compile(
    r"\A\s*[<{\[]|(?:^(?:[^;|\t\n]*[;|\t]){3}.*\n){3}|\A(?:[^,\n]*,(?! )){3}", re.MULTILINE
)

Form = dict[str, Any]


class UnknownFormatError(CaptureError):
    """The document is no filing at all, rather than a damaged one."""


def capture(raw: Raw, expected: str | None = None) -> Capture:
    """Capture a filing in any known format.

    With `expected`, anything but that regulator's form is refused, such as a block page.
    """
    if raw.locator:
        rows = fi_export.parse_export(raw).filings.get(raw.locator)
        if not rows:
            raise CaptureError(
                Message("notification_missing", "The export holds no notification {key}.", key=raw.locator)
            )
        return Capture(url=raw.url, structured=[{"source": "fi", "filing": raw.locator, "rows": rows}])
    if not raw.body.strip():
        raise CaptureError(Message("empty_document", "The document is empty."))
    if archives.is_zip(raw.body):
        content = Capture(url=raw.url, structured=list(_unpacked(raw)))
        if not content.structured:
            raise CaptureError(Message("zip_without_filing", "The ZIP holds no filing in a known form."))
    else:
        content = _single(raw)
    if expected and {form["source"] for form in content.structured} != {expected}:
        raise CaptureError(
            Message(
                "unexpected_form",
                "Expected {expected}, and found: {found!r}.",
                expected=NAMES[expected],
                found=content.shown[:80],
            )
        )
    return content


def read(content: Capture, context: Context, model: Model) -> Reading:
    if content.text and not content.structured:
        return read_free_text(content, context, model)
    records = tuple(
        record for form in content.structured for record in READERS[form["source"]](form, context)
    )
    return Reading(records) if records else Reading(discarded=_("It reports no transaction."))


def is_pdf(body: bytes) -> bool:
    return b"%PDF-" in body[:1024]


def _single(raw: Raw) -> Capture:
    if is_pdf(raw.body):
        from glaneur.capture.pdf import capture_pdf

        return _prose(capture_pdf(raw))
    text = decode(raw.body)
    if sec.OPENING.search(text):
        return Capture(url=raw.url, structured=list(sec.forms(text, raw.url)))
    if fi_export.is_export(text):
        export = fi_export.parse_export(raw)
        for line, problem in export.problems.items():
            raise CaptureError(Message("at_line", "Line {line}: {cause}", line=line, cause=problem))
        forms = [{"source": "fi", "filing": name, "rows": rows} for name, rows in export.filings.items()]
        return Capture(url=raw.url, structured=forms)
    if WEB_PAGE.search(text[:5000]) and "<SEC-" not in text[:5000]:
        from glaneur.capture.html import capture_html

        return _prose(capture_html(raw).model_copy(update={"structured": []}))
    if STRUCTURED.search(text[:5000]):
        raise UnknownFormatError(
            Message(
                "unknown_structure",
                "This is structured data, which no model reads, and is none of: {forms}.",
                forms=list(NAMES.values()),
            )
        )
    lines = list(filter(None, map(tidy, text.splitlines())))
    return _prose(Capture(url=raw.url, text=abridge(lines, 0) if lines else "", body="\n".join(lines)))


def _prose(content: Capture) -> Capture:
    if not amf_form.is_form(content.body):
        return content
    return Capture(url=content.url, body=content.body, structured=[amf_form.parse_form(content.body)])


def _unpacked(raw: Raw) -> Iterator[Form]:
    """Yield the forms in a ZIP.

    What is no filing, such as a README or a logo, is passed over. A damaged filing fails the archive.
    """
    for name, body in archives.members(raw.body):
        try:
            if archives.is_zip(body):
                raise CaptureError(Message("nested_archive", "an archive inside an archive is not read."))
            if not body.strip() or re.search(r"(?i)\.(?:png|jpe?g|gif|ds_store)$", name):
                continue
            for form in _single(replace(raw, body=body, url=name, content_type=None)).structured:
                yield {"accession": tidy(name)} | form if form["source"] == "sec" else form
        except UnknownFormatError:
            continue
        except CaptureError as error:
            raise CaptureError(
                Message("in_zip", "{file}, in the ZIP: {cause}", file=tidy(name), cause=error.message)
            ) from None
