"""Keeps the user's credentials and session ids out of records, and so out of all that is published.

A parameter's name does not say whose it is: a signed picture has a `token` too, and is lost without it.
So what goes is what Glaneur itself sent to the site.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlsplit

from w3lib.url import url_query_cleaner

from glaneur.acquire.addresses import SESSION_IN_PATH, SESSION_NAME
from glaneur.acquire.listed import leads_to_feed
from glaneur.acquire.secrets import ADDRESS, Reveal, Secret
from glaneur.extract.reading import Reading, Record
from glaneur.store.fetches import Fetch
from glaneur.store.masking import MASK
from glaneur.store.runs import Run
from glaneur.store.texts import edit_texts

MASKED_LISTINGS = """
    select distinct url from fetches join runs on runs.id = run_id
    where site = %s and purpose = 'listing' and strpos(url, %s) > 0
"""
SESSION = re.compile(rf"[?&]({SESSION_NAME})=", re.I)
# Under a name this plain, a short word or a file's name is the page's own.
HARMLESS = re.compile(r"[?&](key|sig|auth)=(?![\w-]{16,}(?:[&#]|$))", re.I)


class Credentials:
    """Those of one site."""

    def __init__(self, run: Run, secrets: Iterable[Secret], reveal: Reveal) -> None:
        values = ((reveal(secret.name) or "").strip() for secret in secrets)
        self._declared = {form for value in filter(None, values) for form in (value, quote(value, safe=""))}
        self._sent: dict[str, set[str]] = defaultdict(set)
        """By host, the secret parameters that the connector writes in its own addresses."""
        for row in run.db.execute(MASKED_LISTINGS, (run.site, f"={MASK}")):
            parts = urlsplit(row["url"])
            names = {name for name, value in parse_qsl(parts.query) if value == MASK}
            self._sent[parts.netloc.rpartition("@")[2]] |= names

    def taken_from(self, reading: Reading) -> Reading:
        return replace(reading, records=tuple(edit_addresses(one, self._address) for one in reading.records))

    def _address(self, found: re.Match[str]) -> str:
        host = found[1].rpartition("@")[2]
        url = SESSION_IN_PATH.sub("", found[0].replace(found[1], host, 1))
        names = {*SESSION.findall(url), *self._sent.get(host, ())}.difference(HARMLESS.findall(url))
        if any(f"{name}=" in url for name in names):
            url = url_query_cleaner(url, list(names), remove=True, unique=False, keep_fragments=True)
        for secret in self._declared:
            url = url.replace(secret, MASK)
        return url


def without_feed(reading: Reading, feed: Fetch) -> Reading:
    """Take out of an entry's records its feed's address, and every address under its key."""
    addresses = {feed.url, feed.final_url}
    hosts = {urlsplit(one).netloc for one in addresses}

    def cut(found: re.Match[str]) -> str:
        url = found[0].rstrip(".,;:)")
        return MASK if found[1] in hosts and any(leads_to_feed(url, one) for one in addresses) else found[0]

    def clean(record: Record) -> Record:
        edited = edit_addresses(record, cut)
        fields, evidence = dict(edited.fields), dict(edited.evidence)
        for name in [name for name, value in fields.items() if value == MASK != record.fields[name]]:
            fields[name] = None
            evidence.pop(name, None)
        return replace(edited, fields=fields, evidence=evidence)

    return replace(reading, records=tuple(map(clean, reading.records)))


def edit_addresses(record: Record, edit: Callable[[re.Match[str]], str]) -> Record:
    """Return a copy in which each address, in a value, its evidence or a flag, has been through `edit`."""
    fields, evidence, flags = edit_texts(
        [dict(record.fields), dict(record.evidence), list(record.flags)],
        lambda text: ADDRESS.sub(edit, text) if "://" in text else text,
    )
    return replace(record, fields=fields, evidence=evidence, flags=tuple(flags))
