"""Finds the documents and images that a person means."""

import re
from dataclasses import dataclass, field

from psycopg.rows import DictRow

from glaneur.acquire.addresses import canonical, resolve
from glaneur.errors import InputError
from glaneur.store.database import Db
from glaneur.store.documents.addresses import HAS_ADDRESS
from glaneur.store.items import ITS_DOCUMENTS, as_item_id
from glaneur.store.masking import mask

NAMED = HAS_ADDRESS.format("%(forms)s")
OF_ITEM = f"id in ({ITS_DOCUMENTS})"
IN_BLOB = """
    fetch_id in (select id from fetches where sha256 = %(blob)s) or id in (
        select document_id from captures join fetches on fetches.id = fetch_id where sha256 = %(blob)s
    )
"""
# A page whose words were read from a picture goes with that picture.
READ_FROM = """
    id in (
        select document_id from captures where content ->> 'poster' = any(%(images)s) and content ? 'scanned'
    )
"""
# A document that only redirects to one of them is the same page, and so is a copy that it replaced.
DOCUMENTS = """
    with named as (
        select id, landing, replaced_by from documents where ({}) and (site = %(site)s) is not false
    )
    select id, site, key, url, locator, content_hash, stamps,
        array_remove(array[url, listed_url, address, landing] || former_addresses, null) as addresses
    from documents
    where coalesce(replaced_by, id) in (select coalesce(replaced_by, id) from named)
        or is_alias and landing in (select landing from named)
    order by id
"""
# The same bytes at another address are the same picture.
IMAGES = """
    with kept as (
        select images.url, final_url, sha256 from images left join fetches on fetches.id = fetch_id
    ),
    named as (
        select * from kept where url = any(%(forms)s) or final_url = any(%(forms)s) or sha256 = %(blob)s
    )
    select distinct url from kept
    where url in (select url from named) or sha256 in (select sha256 from named)
    order by url
"""


@dataclass(frozen=True)
class Target:
    asked: str
    documents: list[DictRow] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    blob: str | None = None
    address: str | None = None
    """The one that was given, if it is meant on every site."""
    exact: bool = False
    """It is an address or an item's id. A key, a number or a hash may mean more than the person thinks."""

    def __bool__(self) -> bool:
        return bool(self.documents or self.images or self.blob)


def find_target(db: Db, given: str, site: str | None = None) -> Target:
    """Take an item's id, a document's address, key or number, an image's address, or a blob's hash."""
    is_address = resolve(given) is not None
    forms = [given, canonical(given), mask(given)] if is_address else [given]
    hashed, numbered = (
        re.fullmatch(r"(?:blobs/)?([0-9a-f]{64})", given),
        re.fullmatch(r"(document:)?([0-9]{1,18})", given),
    )
    params: dict[str, object] = {"forms": forms, "site": site, "blob": hashed and hashed[1]}
    params["item"] = as_item_id(given)
    # Once a key is erased, the same command must not go on to the document that has it for a number.
    was_key = db.execute("select from sites where is_marked('key', name || ' ' || %s)", (given,)).rowcount
    params["number"] = int(numbered[2]) if numbered and (numbered[1] or not (site or was_key)) else None

    def documents(condition: str) -> list[DictRow]:
        return db.execute(DOCUMENTS.format(condition), params).fetchall()

    named = documents(NAMED)
    others = documents(OF_ITEM if params["item"] else IN_BLOB if hashed else "id = %(number)s")
    sites = sorted({row["site"] for row in named})
    # Keys are each site's own, and "12" is the key of many unrelated things.
    if not is_address and (len(sites) > 1 or (named and others and named != others)):
        number = f", or write document:{given} for the document of that number" if numbered else ""
        raise InputError(f"{given!r} is a key on {', '.join(sites)}. Choose with --site{number}.")
    images = [row["url"] for row in db.execute(IMAGES, params)]
    params["images"] = images
    read_from = documents(READ_FROM) if images else []
    found = list({row["id"]: row for row in (*(named or others), *read_from)}.values())
    known = "select where is_marked('blob', %(blob)s) or exists (select from fetches where sha256 = %(blob)s)"
    kept = hashed and not site and db.execute(known, params).rowcount
    blob, address = hashed[1] if hashed and kept else None, given if is_address and not site else None
    exact = is_address or params["item"] is not None
    return Target(f"{site or ''} {given}", found, images, blob, address, exact)
