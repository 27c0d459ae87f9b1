"""Retires the items that no record states any more, unless they are too many to believe."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.publish.dataset import Published
from glaneur.store.database import Db
from glaneur.store.items import drafts

MANY = 10
LARGEST_SHARE = 0.25


class MassWithdrawalError(GlaneurError):
    """Publishing would withdraw so much that a fault is likelier than news."""


def withdrawn_values(published: Published) -> Mapping[str, Any]:
    """Return the values that, in an item which nothing states, call for the webhook `withdrawn`."""
    return occurrences.withdrawn if (occurrences := published.occurrences()) else {}


def retire_unstated(db: Db, published: Published, allow_many: bool) -> None:
    now, dataset, retire = datetime.now(UTC), published.name, published.retire
    occurrences = published.occurrences()
    notices = occurrences.notices if occurrences else filter(None, [published.cancelled])
    standing = [notice.items() for notice in notices]
    retired = [
        (fields, item)
        for item in drafts.newly_unstated(db)
        # A cancellation says more than a withdrawal, and stands until a source takes it back.
        if not any(notice <= item["fields"].items() for notice in standing)
        and (fields := retire(item["fields"], now)) != item["fields"]
    ]
    withdrawn = sum(item["shown"] for _, item in retired)
    if withdrawn >= MANY and not allow_many:
        # Only what could be withdrawn counts, or years of past items would hide any loss.
        with db.cursor("live") as cursor:
            cursor.execute("select fields from published_items where dataset = %s and stated", (dataset,))
            live = 0
            for item in cursor:
                live += retire(item["fields"], now) != item["fields"]
                if withdrawn <= LARGEST_SHARE * live:
                    break
            else:
                raise MassWithdrawalError(
                    Message(
                        "mass_withdrawal",
                        "Publishing {dataset} would withdraw {count} of its {live} live items, so what was "
                        "published stays. If the sites are right: "
                        "`glaneur publish --allow-withdrawals {dataset}`.",
                        dataset=dataset,
                        count=withdrawn,
                        live=live,
                    )
                )
    drafts.retire(db, {item["item_id"]: fields for fields, item in retired})
