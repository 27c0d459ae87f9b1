"""Keeps out of the bucket what was erased and comes again, at its own address or at another."""

import hashlib
from typing import TYPE_CHECKING

from glaneur.acquire.addresses import canonical
from glaneur.acquire.response import Response
from glaneur.errors import MissingError
from glaneur.messages import Message
from glaneur.store.database import Db
from glaneur.store.erasures import Kind, any_marked
from glaneur.store.fetches import Purpose

if TYPE_CHECKING:
    from glaneur.store.blobs import Blobs


class ForgottenError(MissingError):
    """A request ended at something that a person has erased."""


def put_unless_forgotten(db: Db, blobs: "Blobs", response: Response, purpose: Purpose) -> str:
    """Return the body's hash. An erased listing is still read, since its entries have their own markers."""
    sha256 = hashlib.sha256(response.body).hexdigest()
    kinds: tuple[Kind, ...] = ("blob", "image" if purpose == "image" else "page")
    addresses = () if purpose == "listing" else (response.request.url, response.url)
    if not any_marked(db, kinds, (sha256 if response.body else "", *map(canonical, addresses))):
        return blobs.put(response.body)
    if purpose != "listing":
        raise ForgottenError(
            Message("forgotten", "It leads to something that was erased with `glaneur forget`.")
        )
    return sha256
