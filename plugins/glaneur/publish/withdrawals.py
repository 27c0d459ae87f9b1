"""Retires the items that no record states any more, unless they are too many to believe."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.store.database import Db
from glaneur.store.items import drafts

Retire = Callable[[Mapping[str, Any], datetime], Mapping[str, Any]]

MANY = 10
LARGEST_SHARE = 0.25


class MassWithdrawalError(GlaneurError):
    """Publishing would withdraw so much that a fault is likelier than news."""


def retire_unstated(db: Db, dataset: str, retire: Retire, allow_many: bool) -> None:
    now = datetime.now(UTC)
    retired = [
        (fields, item)
        for item in drafts.newly_unstated(db)
        if (fields := retire(item["fields"], now)) != item["fields"]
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
