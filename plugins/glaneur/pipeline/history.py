"""Give a reader the history of a document."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from glaneur.extract.reading import History, Record
from glaneur.store.database import Db
from glaneur.store.documents import Document
from glaneur.store.documents.past import past_of


def history_of(db: Db, document: Document, period: tuple[str, str]) -> Callable[[], History]:
    """Return what looks the history up, at most once. A feed's entries give whole dates, and need none."""
    if document.is_entry:
        return History

    @cache
    def look_up() -> History:
        past = past_of(db, document.id, document.fetch_id)
        return History(
            earlier=[_record(row) for row in past["earlier"]],
            listed_before=[_record(row) for row in past["neighbours"] if row["step"] < 0],
            listed_after=[_record(row) for row in past["neighbours"] if row["step"] > 0],
            period=period,
            is_news=past["is_news"],
        )

    return look_up


def _record(row: Mapping[str, Any]) -> Record:
    return Record(row["fields"], row["evidence"], tuple(row["flags"]))
