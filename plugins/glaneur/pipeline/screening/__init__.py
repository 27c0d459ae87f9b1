"""Keeps the records that wait for a person from dbt, and has what was published stand in for them."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from glaneur.datasets.definition import Dataset
from glaneur.pipeline.screening.rules import screen_reading
from glaneur.pipeline.screening.standing import Rules, Standing
from glaneur.store import screening
from glaneur.store.database import Db
from glaneur.store.decisions import answers_about
from glaneur.store.documents import revisits

AT_ONCE = 200


def screen_runs(db: Db, dataset: Dataset, run_ids: Sequence[int]) -> None:
    """Screen the readings of these runs as if they were accepted. Call it before they are."""
    screen_documents(db, dataset, screening.documents_with_waits(db, run_ids), run_ids)


def screen_documents(
    db: Db, dataset: Dataset, document_ids: Sequence[int], run_ids: Collection[int] = ()
) -> None:
    """Screen the documents' readings, or only those of `run_ids`, each after the accepted ones before it."""
    with db.transaction():
        for start in range(0, len(document_ids), AT_ONCE):
            screening.lock_screening(db)
            _screen(db, dataset, document_ids[start : start + AT_ONCE], run_ids)


def _screen(db: Db, dataset: Dataset, document_ids: Sequence[int], run_ids: Collection[int]) -> None:
    rules, results = Rules.of(dataset, answers_about(db, document_ids)), {}
    looks: dict[int, datetime | None] = {}
    for readings in screening.histories(db, dataset.name, document_ids):
        standing = Standing(name=f"{dataset.name} {readings[0]['site']} {readings[0]['key']}")
        for reading in readings:
            after = screen_reading(rules, standing, reading["id"], reading["records"])
            if not run_ids or reading["run_id"] in run_ids:
                results[reading["id"]] = after
            if reading["verdict"] == "accepted" or reading["run_id"] in run_ids:
                standing = after
        # A doubtful date must not put off the next look at an event that is published.
        if run_ids and standing.stand_ins:
            shown = [one.fields for one in standing.shown.values()]
            looks[readings[0]["document_id"]] = dataset.revisit(shown, datetime.now(UTC))
    screening.keep_screening(
        db,
        list(results),
        [row for one in results.values() for row in one.screened],
        [row for one in results.values() for row in one.stand_ins],
    )
    revisits.look_again_by(db, looks)
