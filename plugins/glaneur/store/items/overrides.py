"""Applies people's corrections, discards, exclusions and adopted ids to the drafts of items."""

from glaneur.store import outbox
from glaneur.store.database import Db


def matches(text: str, pattern: str) -> str:
    """Return SQL that tries a regular expression regardless of case and accents, in any locale."""
    plain = "regexp_replace(normalize({}, nfkd), '[\\u0300-\\u036f]', '', 'g')"
    return f"{plain.format(text)} ~* {plain.format(pattern)}"


CORRECT = """
    update drafts set
        overridden = (select jsonb_object_agg(key, fields -> key) from jsonb_each(corrected)),
        fields = fields || corrected || case when fields ? 'field_sources' then jsonb_build_object(
            'field_sources', (fields -> 'field_sources') || credits
        ) else '{}' end
    from (
        select item_id, jsonb_object_agg(field, value) as corrected,
            jsonb_object_agg(field, '(corrected)'::text) as credits
        from current_corrections join drafts using (item_id)
        -- An item that nothing states keeps only the corrections that it had.
        where stated or (select overridden ? field from items where id = item_id)
        group by item_id
    ) as corrections
    where corrections.item_id = drafts.item_id
"""
DISCARD = """
    update drafts set hidden_by = decisions.id
    from decisions join decision_records on decision_id = decisions.id
    join item_records using (document_id, part)
    where kind = 'discard' and undone_at is null and item_records.item_id = drafts.item_id
"""
WITHHOLD = """
    update drafts set hidden_by = answer
    from (
        select item_records.item_id, max(decisions.id) as answer from item_records
        join screened_records as screened using (reading_id, part) join decisions on record_id = screened.id
        where item_records.item_id = any(array(select item_id from drafts where not stated))
            and state <> 'passes'
        group by 1
    ) as withheld
    where withheld.item_id = drafts.item_id
"""
# An item that another site also lists stays.
EXCLUDE = f"""
    update drafts set hidden_by = decisions.id from decisions
    where hidden_by is null and dataset = %(dataset)s and kind = 'exclude' and undone_at is null
        and (pattern is null or {matches("fields ->> field", "pattern")})
        and (site is null or sources @> jsonb_build_array(jsonb_build_object('site', site)) and not exists (
            select from jsonb_array_elements(sources) as source
            where source ->> 'site' <> decisions.site
                and source ->> 'site' not in (select site from excluded_sites where dataset = %(dataset)s)
        ))
"""
ADOPT = """
    update drafts set fields = fields - 'external_id' where fields ? 'external_id';
    update drafts set fields = fields || jsonb_build_object('external_id', external_id)
    from current_external_ids as adopted where adopted.item_id = drafts.item_id and fields <> '{}';

    -- An id that passed to the survivor of a merge must not be announced as gone.
    update changes set fields = fields - 'external_id'
    where kind = 'merged' and fields ->> 'external_id' in (select external_id from current_external_ids)
"""


def hide_withheld(db: Db) -> None:
    """Hide the items that lost their record when its approval was taken back. They were not called off."""
    db.execute(WITHHOLD)


def apply_corrections(db: Db) -> None:
    db.execute(CORRECT)


def apply_decisions(db: Db, dataset: str) -> None:
    """Hide the items that people have discarded or excluded, and give them their adopted ids."""
    db.execute(DISCARD)
    db.execute(EXCLUDE, {"dataset": dataset})
    if db.execute("select from external_ids limit 1").rowcount:
        db.execute(ADOPT)
        outbox.supersede_unadopted(db)
