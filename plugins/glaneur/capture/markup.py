"""From bytes to an HTML tree, and from its attributes to addresses."""

import re
from urllib.parse import urljoin, urlsplit

import filetype
from lxml import etree, html
from w3lib.encoding import html_to_unicode

from glaneur.capture.content import Raw
from glaneur.capture.words import tidy
from glaneur.errors import CaptureError

TAG = re.compile(
    r"<(?:!doctype html|html|head|body|meta|title|div|main|article|table|span|ul|li|h[1-6]|[ap])[\s/>]", re.I
)
# libxml2 drops whatever follows one of these, and browsers do not.
EARLY_END = re.compile(r"</(?:html|body)\s*>", re.I)
CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\ufffe\uffff]")


def parse_html(raw: Raw) -> html.HtmlElement:
    if kind := filetype.guess_mime(raw.body):
        raise CaptureError(f"Expected a web page, and found {kind}.")
    _, text = html_to_unicode(raw.content_type, raw.body)
    if not text.strip():
        raise CaptureError("Expected a web page, and found it empty.")
    text, controls = CONTROL.subn("", text)
    if controls > 20 + len(text) / 20 or not TAG.search(text):
        raise CaptureError("Expected a web page, and found no HTML in it.")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = html.document_fromstring(EARLY_END.sub("", text).encode(errors="replace"), parser)
    except etree.LxmlError:
        raise CaptureError("Expected a web page, and found no HTML in it.") from None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise CaptureError("The page is nested too deeply to be parsed whole.")
    return root


def absolute(address: str | None, base: str) -> str | None:
    """Return the http(s) address that an attribute means, if any."""
    try:
        url = urljoin(base, tidy(address)) if address and address.strip() else ""
        parts = urlsplit(url)
    except ValueError:
        return None
    return url if parts.scheme in ("http", "https") and parts.hostname else None
