"""Says what kind of failure a listing that gave nothing is, from its page and the site's history."""

from dataclasses import dataclass
from typing import Literal

from glaneur.acquire.addresses import canonical, resolve
from glaneur.acquire.symptoms import Symptom, symptom
from glaneur.capture.content import Raw
from glaneur.capture.markup import parse_html
from glaneur.errors import BarredError, CaptureError, FetchError, NothingFoundError, TransientFetchError

Diagnosis = Literal["transient", "ambiguous", "structural", "empty"]

NEW_LINKS_OF_A_REDESIGN = 3


@dataclass(frozen=True)
class Look:
    """What a page shows of itself, whatever the connector looks for."""

    symptom: Symptom | None = None
    links: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Past:
    """The site's last good listing."""

    page: Look
    documents: frozenset[str]
    still_expected: int


def look_at(raw: Raw) -> Look:
    if raw.body.lstrip()[:1] in (b"{", b"["):
        return Look()
    try:
        tree = parse_html(raw)
    except CaptureError:
        return Look(None if raw.body.strip() else "blank")
    # Not only under <body>: where a page leaves that tag out, libxml2 keeps its <main> in the head.
    words = tree.xpath("//text()[not(ancestor::script|ancestor::style|ancestor::nav|ancestor::title)]")
    urls = filter(None, (resolve(href, raw.url) for href in tree.xpath("//a/@href")))
    text = " ".join(" ".join(words).split())
    return Look(symptom(tree.findtext(".//title") or "", text), frozenset(map(canonical, urls)))


def diagnose(error: BaseException, page: Look | None, past: Past | None) -> Diagnosis:
    if isinstance(error, TransientFetchError):
        return "transient"
    if isinstance(error, FetchError):
        return "structural" if isinstance(error, BarredError) else "ambiguous"
    if page and page.symptom:
        return "ambiguous"
    if not (isinstance(error, NothingFoundError) and page and past):
        return "structural"
    # Documents are still linked, or new ones are, so it is the selector that no longer fits.
    if page.links & past.documents or len(page.links - past.page.links) >= NEW_LINKS_OF_A_REDESIGN:
        return "structural"
    return "ambiguous" if past.still_expected else "empty"
