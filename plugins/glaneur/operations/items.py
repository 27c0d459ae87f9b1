"""Finds the item that a person names."""

from glaneur.errors import InputError
from glaneur.messages import Message
from glaneur.store.database import Db
from glaneur.store.items import StoredItem, as_item_id, find_item


def get_item(db: Db, given: str) -> StoredItem:
    """Return the item, or the survivor if its id was merged away."""
    if (wanted := as_item_id(given)) is None:
        raise InputError(
            Message(
                "not_an_id", "{given!r} is not an item's id. `glaneur export` shows the ids.", given=given
            )
        )
    if item := find_item(db, wanted):
        return item
    raise InputError(
        Message("unknown_item", "No item has the id {id}. `glaneur export` shows the ids.", id=wanted)
    )
