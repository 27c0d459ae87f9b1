"""Keeps an item that takes place, as an event does, itself and true when its records come and go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from glaneur.publish.identity import Overlap
from glaneur.store.database import Db
from glaneur.store.items import past, vanished

Fields = Mapping[str, Any]
Parts = Sequence[tuple[str, Fields]]


@dataclass(frozen=True)
class Occurrences:
    """What such a dataset tells of its records' identity through time."""

    took_place: Callable[[Fields, datetime], bool]
    """Whether it is history by then, which no later fetch rewrites."""
    pair: Callable[[Parts, Parts, Sequence[Fields], datetime], dict[int, int]]
    """Pairs a reading's records with the last one's, and with those that had left the document before."""
    is_still_named: Callable[[Fields, Sequence[Fields], str], bool]
    """Whether a page with these records and this text still speaks of a record that it had."""
    is_same: Callable[[Fields, Fields], bool]
    """Whether a new item is one that had lost all its sources."""
    moved_by: Callable[[Fields, Fields, datetime], timedelta | None]
    """How far an item has moved, if it may be this new one of the same site."""
    withdrawn: Fields
    """The values of an item that lost its sources before it took place. Others that have none still count."""
    notices: Sequence[Fields]
    """The values that may outlast the record that gave them."""
    lasting: Callable[[Fields, Fields, Fields], Fields]
    """Those that a vanished record still gives to an item, as it is drafted and as it was published."""


def returning(db: Db, dataset: str, occurrences: Occurrences) -> list[Overlap]:
    """Return the new clusters that are items which had lost their sources, as overlaps of no record."""
    now = datetime.now(UTC)
    pairs = [
        (timedelta(0), row)
        for row in vanished.orphans_beside_newcomers(db, dataset)
        if occurrences.is_same(row["proposed"], row["fields"])
    ]
    # A calendar moves the rest of a series by ending it and starting another.
    pairs += [
        (gap, row)
        for row in vanished.just_left_near_newcomers(db)
        if (gap := occurrences.moved_by(row["fields"], row["proposed"], now)) is not None
    ]
    found, taken = [], set[object]()
    for _, row in sorted(pairs, key=lambda pair: (pair[0], pair[1]["seniority"], pair[1]["cluster_id"])):
        if not taken & (ends := {row["cluster_id"], row["id"]}):
            found.append(Overlap(row["cluster_id"], row["id"], 0, row["seniority"], now))
            taken |= ends
    return found


def keep_the_past(db: Db, occurrences: Occurrences) -> None:
    """Undo what later fetches would change in the items that have taken place.

    One that was already past when it was first published is an archive's, which other archives may complete.
    """
    now, took_place = datetime.now(UTC), occurrences.took_place
    if candidates := past.changed_by_later_fetches(db):
        final = [
            one["id"]
            for one in candidates
            if took_place(one["shown"], now)
            and took_place(one["draft"], now)
            and (one["is_overtaken"] or not took_place(one["shown"], one["first_published"]))
        ]
        past.keep_as_published(db, [one["id"] for one in candidates], final)


def keep_notices(db: Db, dataset: str, occurrences: Occurrences) -> None:
    """Keep a cancellation whose page is gone, though other sites go on listing the item."""
    said = {
        row["item_id"]: (row["site"], values)
        for row in vanished.last_words(db, dataset, occurrences.notices)
        if (values := occurrences.lasting(row["vanished"], row["fields"], row["published"] or {}))
    }
    if said:
        vanished.restate(db, said)
