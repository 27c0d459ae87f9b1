"""Changes documents as a replay is planned, applied or undone."""

from collections.abc import Sequence

from glaneur.store.database import Db
from glaneur.store.documents.moves import CLEARED

MARKS = ("fetch_id", "capture_id", "state", "error_class")
"""A night that works on a document changes one of these, and its word then stands."""
SETTLED = (
    *CLEARED.keys() - {"claimed_by"},
    *(*MARKS, "url", "format", "locator", "content_hash", "landing", "is_alias", "due_at", "listed_until"),
    *("urgency", "failures", "times_missing", "failed_stage", "error_message", "declared"),
)
FOUND = """
    with found as (
        select * from jsonb_to_recordset(%(found)s) as _ (
            key text, url text, format text, fetch_id bigint, locator text, content_hash text,
            declared jsonb, left_the_listing boolean
        )
        where not is_forgotten(%(site)s, key, url, content_hash)
    )
"""
# A reading needs its document. This one waits for no work, and any listing that holds it takes it over.
ADD_ENTRIES = f"""{FOUND}
    insert into documents (site, key, url, format, content_hash, state)
    select %(site)s, key, url, format, '', 'proposed' from found where locator is not null
    on conflict do nothing
"""
SWAP = """
    update documents set claimed_by = null, ({columns}) = (
        select {columns} from jsonb_populate_record(
            documents, {wanted} - case when due_at = 'epoch' then 'due_at' else '' end
        )
    )
    from replay_documents
    where run_id = any(%s) and documents.id = document_id and applied is not null
        and gone_at is null and dismissed_at is null
        and (fetch_id, capture_id, replace(state, 'published', 'extracted'), error_class)
        is not distinct from (
            ({expected} ->> 'fetch_id')::bigint, ({expected} ->> 'capture_id')::bigint,
            replace({expected} ->> 'state', 'published', 'extracted'), {expected} ->> 'error_class'
        )
"""
ADD_LINKS = """
    insert into documents (site, key, url, format, declared, state)
    select site, key, url, format, declared, 'listed' from replay_links where replay_id = %s
    on conflict do nothing
"""
# A link that no night has fetched or listed since is as if it had never been found.
DROP_LINKS = """
    delete from documents using replay_links as links
    where replay_id = %s and (documents.site, documents.key) = (links.site, links.key)
        and state = 'listed' and fetch_id is null and first_listed_at = (
            select applied_at from replays where id = replay_id
        )
        and documents.id not in (
            select unnest(document_ids) from listings join runs on runs.id = run_id
            where runs.site = links.site
        )
"""


def settle_documents(db: Db, run_ids: Sequence[int], back: bool = False) -> None:
    """Give the documents the state that these runs left them in or, going `back`, the one that they had."""
    expected, wanted = ("applied", "replaced") if back else ("replaced", "applied")
    db.execute(SWAP.format(columns=", ".join(SETTLED), expected=expected, wanted=wanted), (list(run_ids),))


def add_links(db: Db, replay: int) -> None:
    db.execute(ADD_LINKS, (replay,))


def drop_links(db: Db, replay: int) -> None:
    db.execute(DROP_LINKS, (replay,))
