"""Changes the state of claimed documents, together with all that was made of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from glaneur.messages import Message
from glaneur.store import images, readings
from glaneur.store.documents import Document, State
from glaneur.store.runs import Run

CLEARED = dict.fromkeys(("claimed_by", "awaits", "discarded_reason", "discarded_by"))
COLUMNS = ", ".join(
    (
        *CLEARED,
        *("state", "fetch_id", "landing", "is_alias", "due_at", "urgency", "listed_until", "gone_at"),
        *("failures", "times_missing", "failed_stage", "error_class", "error_message"),
    )
)
# A look that the listing asked for while the document was waiting is still owed.
KEPT = "case when due_at = 'epoch' then 'due_at' else '' end"
MOVE = f"""
    update documents set ({COLUMNS})
        = (select {COLUMNS} from jsonb_populate_record(documents, (%(changes)s -> id::text) - {KEPT}))
    where id = any(%(ids)s) and claimed_by = %(worker)s
    returning id
"""
POINT_TO_CAPTURES = """
    update documents set capture_id = capture
    from unnest(%(ids)s::bigint[], %(captures)s::bigint[]) as added (document, capture)
    where id = any(%(ids)s) and id = document
"""


@dataclass(frozen=True)
class Move:
    state: State
    columns: Mapping[str, object] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    warning: Message | None = None
    capture: readings.NewCapture | None = None
    reading: readings.NewReading | None = None
    images: Sequence[str] = ()


def apply_moves(run: Run, moves: Sequence[tuple[Document, Move]]) -> None:
    """Apply the moves in one transaction. One is dropped if a newer listing has taken its document back."""
    if not moves:
        return
    changes = {str(document.id): {**CLEARED, **move.columns, "state": move.state} for document, move in moves}
    params = {
        "changes": Jsonb(changes, dumps=to_json),
        "ids": [document.id for document, _ in moves],
        "worker": moves[0][0].claimed_by,
    }
    alone = not any(
        move.counts or move.warning or move.capture or move.reading or move.images for _, move in moves
    )
    # One statement needs no transaction, and most fetches are only that.
    with nullcontext() if alone else run.db.transaction():
        moved = {row["id"] for row in run.db.execute(MOVE, params)}
        kept = [move for document, move in moves if document.id in moved]
        if captures := [move.capture for move in kept if move.capture]:
            added = readings.add_captures(run.db, captures)
            run.db.execute(POINT_TO_CAPTURES, {"ids": list(added), "captures": list(added.values())})
        readings.add_readings(run.db, run.id, [move.reading for move in kept if move.reading])
        images.want_images(run.db, run.site, {url for move in kept for url in move.images})
        counts: Counter[str] = Counter()
        for move in kept:
            counts.update(move.counts)
            if move.warning:
                run.log("warning", move.warning)
        if counts:
            run.count(**counts)
        if counts["gone"] or counts["back"]:
            run.note_change()
