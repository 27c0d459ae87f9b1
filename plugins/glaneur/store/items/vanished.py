"""Finds what is left of records that no source states any more: their items, and their last word."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from glaneur.store.database import Db

ORPHANS = """
    with newcomers as materialized (
        select cluster_id, concat_ws(' ',
            coalesce(fields ->> 'end_date', fields ->> 'start_date'), fields ->> 'start_time'
        ) collate "C" as moment
        from proposed where not exists (select from shares where cluster = cluster_id)
    ),
    that_day as materialized (
        select item_id as id, moment from catalogue
        where dataset = %s and moment = any(array(select distinct moment from newcomers))
    ),
    orphans as materialized (
        select id, moment, seniority,
            overridden, (select fields from item_versions where (item_id, version) = (id, items.version))
        from that_day join items using (id)
        where items.id = any(array(select id from that_day)) and merged_into is null
            and (not stated or id in (select id from unclaimed except select item from shares))
    )
    select cluster_id, proposed.fields as proposed, id, seniority, orphans.fields || overridden as fields
    from orphans join newcomers using (moment) join proposed using (cluster_id)
    where orphans.fields is not null
"""
JUST_LEFT = """
    with just_left as materialized (
        select id, seniority, overridden,
            (select fields from item_versions where (item_id, version) = (id, items.version)),
            (select sources from item_versions where (item_id, version) = (id, items.version))
        from items
        where stated and id = any(array(select id from unclaimed except select item from shares))
    ),
    days as materialized (
        select distinct id, source ->> 'site' as site, ((fields ->> 'start_date')::date + step)::text as day
        from just_left, jsonb_array_elements(sources) as source, generate_series(-1, 1) as step
    ),
    newcomers as materialized (
        select cluster_id, source ->> 'site' as site, fields ->> 'start_date' as day
        from proposed, jsonb_array_elements(sources) as source
        where exists (table days) and not exists (select from shares where cluster = cluster_id)
    )
    select cluster_id, proposed.fields as proposed, id, seniority, just_left.fields || overridden as fields
    from (select distinct cluster_id, id from days join newcomers using (site, day)) as pairs
    join just_left using (id) join proposed using (cluster_id)
"""
# A record counts for nothing once a person has set its page or its site aside, or a replay has dropped it.
# Its own site takes its word back by stating the item again.
LAST_WORDS = """
    with vanished as materialized (
        select item_id, document_id, part, reading_id from item_records
        where item_id = any(array(
            select item_id from drafts
            where not is_kept and fields <> '{}' and (stated or (select stated from items where id = item_id))
        ))
            and not exists (
                select from members where (document_id, part) = (item_records.document_id, item_records.part)
            )
    ),
    words as materialized (
        select item_id, said.* from vanished, lateral (
            select site, own.fetch_id, fields || coalesce((
                select fields from stand_ins where (reading_id, part) = (last.id, vanished.part)
            ), '{}') as fields
            from documents, lateral (
                select id, fetch_id, fields from live_readings join records on reading_id = id
                where document_id = documents.id and verdict = 'accepted' and part = vanished.part
                    and (id = vanished.reading_id or id > vanished.reading_id and waits is null)
                order by fetch_id desc, id desc limit 1
            ) as own, lateral (
                select id, fetch_id from live_readings
                where document_id = documents.id and verdict = 'accepted'
                order by fetch_id desc, id desc limit 1
            ) as last
            where documents.id = vanished.document_id and dismissed_at is null
                and (last.id = own.id or last.fetch_id > own.fetch_id)
            offset 0
        ) as said
        where fields @> any(%(notices)s) and (%(dataset)s, site) not in (table excluded_sites)
    )
    select item_id, site, words.fields as vanished, drafts.fields, (
        select fields || overridden from items join item_versions as shown using (version)
        where (items.id, shown.item_id) = (words.item_id, words.item_id)
    ) as published
    from words join drafts using (item_id)
    where not exists (
        select from members join assigned using (cluster_id)
        where (assigned.item_id, members.site) = (words.item_id, words.site)
            and (select fetch_id from readings where id = reading_id) > words.fetch_id
    )
    order by item_id, fetch_id
"""
RESTATE = """
    update drafts set fields = fields || said.values || case when fields ? 'field_sources'
        then jsonb_build_object('field_sources', (fields -> 'field_sources') || (
            select jsonb_object_agg(key, site) from jsonb_each(said.values)
        ))
        else '{}'
    end
    from unnest(%s::uuid[], %s::text[], %s::jsonb[]) as said (id, site, values) where item_id = said.id
"""


def orphans_beside_newcomers(db: Db, dataset: str) -> list[DictRow]:
    """Return each cluster of new records with each item of its day and time that has no record left."""
    return db.execute(ORPHANS, (dataset,)).fetchall()


def just_left_near_newcomers(db: Db) -> list[DictRow]:
    """Return each such cluster with each item of its site, within a day, that loses its last record now."""
    return db.execute(JUST_LEFT).fetchall()


def last_words(db: Db, dataset: str, notices: Sequence[Mapping[str, Any]]) -> list[DictRow]:
    """Return the vanished records of the drafted items that gave one of these notices, the oldest first."""
    return db.execute(LAST_WORDS, {"dataset": dataset, "notices": list(map(Jsonb, notices))}).fetchall()


def restate(db: Db, said: Mapping[UUID, tuple[str, Mapping[str, Any]]]) -> None:
    """Give each of these drafts the values of a site."""
    sites, values = [site for site, _ in said.values()], [Jsonb(one) for _, one in said.values()]
    db.execute(RESTATE, (list(said), sites, values))
