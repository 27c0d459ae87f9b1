"""What a replay finds in a listing: new links, new entries, and known documents that it says more of."""

from typing import Any

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from glaneur.store.database import Db
from glaneur.store.documents.replayed import ADD_ENTRIES, FOUND

ADD_LINKS = f"""{FOUND}
    insert into replay_links select %(replay)s, %(site)s, key, url, format, declared from found
    where locator is null and not exists (select from documents where (site, key) = (%(site)s, found.key))
    on conflict do nothing
"""
CHANGES = f"""{FOUND}, changes as (
        select documents.id as document_id, found.fetch_id, case
            when found.locator is null
                then jsonb_build_object('format', found.format, 'declared', found.declared)
            when documents.fetch_id is null then to_jsonb(found) - 'key'
            else to_jsonb(found) - 'key' - 'left_the_listing'
        end as relisted
        from found join documents using (key)
        where site = %(site)s and dismissed_at is null and gone_at is null and not is_alias and case
            when found.locator is null then documents.locator is null and documents.fetch_id is not null
                and (documents.format, documents.declared) <> (found.format, found.declared)
            else found.fetch_id >= coalesce(documents.fetch_id, 0)
                and (documents.url, documents.format, documents.content_hash, documents.declared)
                    is distinct from (found.url, found.format, found.content_hash, found.declared)
        end
    )
"""
SELECT_CHANGES = f"""{CHANGES}
    insert into replay_documents (replay_id, document_id, relisted)
    select %(replay)s, document_id, relisted from changes order by fetch_id desc, document_id
    on conflict (replay_id, document_id) do update set relisted = excluded.relisted
"""
NOTE_CHANGES = f"""{CHANGES}
    update replay_documents set relisted = changes.relisted from changes
    where (replay_id, replay_documents.document_id) = (%(replay)s, changes.document_id)
"""


def select_found(db: Db, replay: int, site: str, found: list[dict[str, Any]]) -> None:
    """Keep the new links aside, and add to the replay the documents that are new or have changed."""
    _write(db, replay, site, found, ADD_LINKS, ADD_ENTRIES, SELECT_CHANGES)


def note_changes(db: Db, replay: int, site: str, found: list[dict[str, Any]]) -> None:
    """Do so only for the documents that the replay has selected."""
    _write(db, replay, site, found, NOTE_CHANGES)


def delete_forgotten_links(db: Db) -> None:
    db.execute("delete from replay_links where is_forgotten(site, key, url, null)")


def _write(db: Db, replay: int, site: str, found: list[dict[str, Any]], *statements: str) -> None:
    with db.transaction():
        # As a night's listing does, so that the two never add the same document.
        db.execute("select from sites where name = %s for no key update", (site,))
        for statement in statements:
            db.execute(statement, {"found": Jsonb(found, dumps=to_json), "site": site, "replay": replay})
