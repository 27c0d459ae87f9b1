"""Parses HTML, and resolves the addresses in its attributes."""

import re
from urllib.parse import urljoin, urlsplit

import filetype
from lxml import etree, html
from w3lib.encoding import html_to_unicode

from glaneur.capture.content import Raw
from glaneur.capture.words import tidy
from glaneur.errors import CaptureError
from glaneur.messages import Message

TAG = re.compile(
    rb"<(?:!doctype html|html|head|body|meta|title|div|main|article|table|span|ul|li|h[1-6]|[ap])[\s/>]", re.I
)
# libxml2 drops whatever follows one of these, and browsers do not.
EARLY_END = re.compile(rb"</(?:html|body)\s*>", re.I)
# An element costs nearly 1 kB on the way to a capture.
MAX_TAGS = 500_000
CONTROLS = bytes([*range(9), 11, *range(14, 32)])
PLAINLY_HTML = re.compile(rb"[\s\xef\xbb\xbf]*<[!?a-z]", re.I)
# Joining such an address to any other leaves it as it is.
PLAINLY_ABSOLUTE = re.compile(r"https?://[\w.-]+(?::\d+)?(?:/[\w./%~+,@=-]*)?(?:\?[\w./%~+,@=&-]+)?", re.A)
# Such an address only lacks its site's origin.
PLAINLY_ROOTED = re.compile(r"/[\w%~+,@=-]+(?:[./][\w%~+,@=-]+)*/?", re.A)
ORIGIN = re.compile(r"https?://[\w.-]+(?::\d+)?(?=/|\Z)", re.A)
# lxml.html's own lookup calls Python for each element, to tell the fields of forms apart.
ELEMENTS = etree.ElementDefaultClassLookup(element=html.HtmlElement)


def binary_type(body: bytes) -> str | None:
    """Return the media type of a picture, a PDF, an archive or the like."""
    return None if PLAINLY_HTML.match(body) else filetype.guess_mime(body)


def parse_html(raw: Raw) -> html.HtmlElement:
    if kind := binary_type(raw.body):
        raise CaptureError(Message("not_a_page", "Expected a web page, and found {kind}.", kind=kind))
    _, text = html_to_unicode(raw.content_type, raw.body)
    if not text or text.isspace():
        raise CaptureError(Message("empty_page", "Expected a web page, and found it empty."))
    encoded = text.replace("\ufffe", "\0").replace("\uffff", "\0").encode(errors="replace")
    markup = encoded.translate(None, CONTROLS)
    controls = len(encoded) - len(markup)
    if controls > 20 + (len(text) - controls) / 20 or not TAG.search(markup):
        raise CaptureError(Message("page_without_html", "Expected a web page, and found no HTML in it."))
    if len(markup) > MAX_TAGS and markup.count(b"<") - markup.count(b"</") > MAX_TAGS:
        raise CaptureError(
            Message(
                "too_many_elements",
                "The page has more than {limit:,} elements, the most that is read.",
                limit=MAX_TAGS,
            )
        )
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    parser.set_element_class_lookup(ELEMENTS)
    try:
        root = html.document_fromstring(EARLY_END.sub(b"", markup), parser)
    except etree.LxmlError:
        raise CaptureError(
            Message("page_without_html", "Expected a web page, and found no HTML in it.")
        ) from None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise CaptureError(Message("page_too_deep", "The page is nested too deeply to be parsed whole."))
    return root


def absolute(address: str | None, base: str) -> str | None:
    """Return the http(s) address that an attribute means, if any."""
    if address and PLAINLY_ABSOLUTE.fullmatch(address):
        return address
    if address and PLAINLY_ROOTED.fullmatch(address) and (origin := ORIGIN.match(base)):
        return origin[0] + address
    try:
        url = urljoin(base, tidy(address)) if address and address.strip() else ""
        parts = urlsplit(url)
    except ValueError:
        return None
    return url if parts.scheme in ("http", "https") and parts.hostname else None
