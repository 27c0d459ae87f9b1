"""Retires the items that no record states any more, unless they are too many to believe."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from psycopg.types.json import Jsonb

from glaneur.errors import GlaneurError
from glaneur.messages import Message
from glaneur.store.database import Db

Retire = Callable[[Mapping[str, Any], datetime], Mapping[str, Any]]

MANY = 10
LARGEST_SHARE = 0.25

# No version is kept while an item is hidden, so it is retired anew when it comes back.
# One that was never published, or was erased, has no fields to retire.
NEWLY_UNSTATED = """
    select item_id, fields, items.hidden_by is null as shown from drafts join items on items.id = item_id
    where (items.stated or items.hidden_by is not null) and not drafts.stated and fields <> '{}'
        and items.id = any(array(select item_id from drafts where not stated))
"""


class MassWithdrawalError(GlaneurError):
    """Publishing would withdraw so much that a fault is likelier than news."""


def retire_unstated(db: Db, dataset: str, retire: Retire, allow_many: bool) -> None:
    now = datetime.now(UTC)
    retired = [
        (fields, item)
        for item in db.execute(NEWLY_UNSTATED)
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
    db.execute(
        "update drafts set fields = retired.fields "
        "from unnest(%s::jsonb[], %s::uuid[]) as retired (fields, id) where item_id = retired.id",
        ([Jsonb(fields) for fields, _ in retired], [item["item_id"] for _, item in retired]),
    )
