"""What the kept pages say about a value that the two systems do not share."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from glaneur.acquire.page_identity import page_identity
from glaneur.capture.content import Capture
from glaneur.datasets.comparison import Aspect
from glaneur.extract.reading import Evidence, Fields
from glaneur.messages import worded
from glaneur.store.blobs import blob_key
from glaneur.store.database import Db
from glaneur.store.items import ITS_RECORDS
from glaneur.store.masking import mask

LONGEST_PASSAGE = 300
PAGES = f"select site, documents.url, sha256, content, fields, evidence {ITS_RECORDS}"
DOCUMENTS = "select url, landing, state, coalesce(error_message, discarded_reason) as reason from documents"


class KeptPage(NamedTuple):
    site: str
    url: str
    sha256: str
    capture: Capture
    fields: Fields
    evidence: dict[str, Evidence]


class Passage(TypedDict):
    site: str
    url: str
    blob: str
    text: str


def pages_of(db: Db, item: str) -> list[KeptPage]:
    return [
        KeptPage(capture=Capture.model_validate(row.pop("content")), **row)
        for row in db.execute(PAGES, (item,))
    ]


def passage(aspect: Aspect, fields: Fields, pages: Sequence[KeptPage]) -> Passage | None:
    """Find the passage behind a value: a record's quote first, since a page may hold it by chance."""
    if aspect.shown(fields) is None:
        return None

    def quoted(page: KeptPage) -> str | None:
        if aspect.shown(page.fields) is None or not aspect.agree(page.fields, fields):
            return None
        proofs = (page.evidence[name] for name in aspect.fields if name in page.evidence)
        return next((one["quote"] for one in proofs if one["from"] in ("text", "structured")), None)

    for find in (quoted, lambda page: aspect.passage(fields, page.capture)):
        for page in pages:
            if text := find(page):
                short = text if len(text) <= LONGEST_PASSAGE else text[:LONGEST_PASSAGE] + "…"
                return Passage(
                    site=page.site, url=mask(page.url), blob=blob_key(page.sha256), text=mask(short)
                )
    return None


def fates(db: Db, urls: Iterable[str]) -> dict[str, str]:
    """Say what became of each of these pages."""
    identities = {url: page_identity(url) for url in urls}
    wanted, known = set(identities.values()), dict[str, str]()
    if wanted:
        for document in db.cursor().stream(DOCUMENTS):
            for url in filter(None, (document["url"], document["landing"])):
                if (identity := page_identity(url)) in wanted:
                    known[identity] = _fate(document)
    return {url: known.get(identity, "No site has listed its page.") for url, identity in identities.items()}


def _fate(document: dict[str, Any]) -> str:
    if document["state"] in ("failed", "discarded"):
        return mask(f"Its page is {document['state']}: {worded(document['reason'])}")
    if document["state"] == "published":
        return "Its page gives other items: `glaneur explain URL` shows them."
    return f"Its page is {document['state']}, and has no published item."
