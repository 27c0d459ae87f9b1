"""Gives the links of a listing the keys of their documents, which may have had other addresses."""

from collections.abc import Sequence

from glaneur.acquire.addresses import canonical
from glaneur.acquire.moved_links import keys_of, past_keys_of
from glaneur.acquire.stamps import pattern, places_in
from glaneur.store.database import Db
from glaneur.store.documents import addresses
from glaneur.store.listings import Listed


def under_known_keys(db: Db, site: str, found: Sequence[Listed], past: bool = False) -> list[Listed]:
    """Return a listing with each link under its document's key. A `past` one may repeat a key."""
    moved, any_erased = addresses.moved_documents(db, site), addresses.any_page_forgotten(db)
    if not (moved or any_erased):
        return list(found)
    links = [one.key for one in found if is_keyed_by_address(one)]
    unmoved = addresses.unmoved_among(db, site, links)
    keys = (past_keys_of if past else keys_of)(links, moved, unmoved)
    new = [link for link in links if any_erased and keys[link] == link and link not in unmoved]
    erased = forgotten_but_for_stamps(db, new, {tuple(one.stamps) for one in moved} - {()})
    return [
        one._replace(key=key, address=one.key) if (key := keys.get(one.key)) else one
        for one in found
        if one.key not in erased
    ]


def forgotten_but_for_stamps(db: Db, links: Sequence[str], usual: set[tuple[str, ...]]) -> set[str]:
    """Find the erased pages that come back with a new stamp: in any one place, or in the `usual` ones."""
    shapes = [
        (pattern(link, places), link)
        for link in links
        for places in usual | {(place,) for place in places_in(link)}
    ]
    marked = addresses.forgotten_among(db, [shape for shape, _ in shapes])
    return {link for shape, link in shapes if shape in marked}


def is_keyed_by_address(listed: Listed) -> bool:
    """A connector that gives its own keys has said itself which documents are distinct."""
    return listed.locator is None and listed.key == canonical(listed.url)
