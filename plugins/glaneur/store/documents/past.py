"""What was known of a document when it was fetched. Later runs add nothing, so each replay sees the same."""

from typing import Any

from glaneur.store.database import Db, one

NEIGHBOURS = 4
"""How many documents are looked at on each side, in the listing."""
PAST = """
    with own as (
        select documents.site, first_listed_at, fetches.run_id, fetches.connector_version
        from documents, fetches where documents.id = %(document)s and fetches.id = %(fetch)s
    ),
    neighbours as (
        select step, document_ids[place + step] as id
        from own join listings using (run_id), array_position(document_ids, %(document)s::bigint) as place,
            generate_series(-%(reach)s::integer, %(reach)s::integer) as step
        where step <> 0
    )
    select
        array(
            select jsonb_build_object('fields', fields, 'evidence', evidence, 'flags', flags) from records
            where reading_id = (
                select id from live_readings
                where document_id = %(document)s and fetch_id < %(fetch)s
                    and discarded is null and verdict <> 'undone'
                order by verdict <> 'held' desc, fetch_id desc, id desc limit 1
            )
            order by part
        ) as earlier,
        array(
            select jsonb_build_object('step', step, 'fields', fields, 'evidence', evidence, 'flags', flags)
            from own, neighbours, lateral (
                select fields, evidence, flags from records where reading_id = (
                    select id from live_readings
                    where document_id = neighbours.id and run_id <= own.run_id
                        and verdict in ('accepted', 'pending')
                    order by fetch_id desc, id desc limit 1
                )
                order by part_key limit 1
            ) as first_record
            order by step
        ) as neighbours,
        exists (
            select from own join runs using (site, connector_version)
            join listings on listings.run_id = runs.id
            where coverage = 'complete' and size > 0 and verdict = 'accepted'
                and finished_at < first_listed_at
        ) as is_news
"""


def past_of(db: Db, document_id: int, fetch_id: int) -> dict[str, Any]:
    """Return its `earlier` records, one record of each of its `neighbours`, and whether it `is_news`."""
    return one(db, PAST, {"document": document_id, "fetch": fetch_id, "reach": NEIGHBOURS})
