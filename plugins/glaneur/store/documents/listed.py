"""Brings a site's documents in line with a listing, which is in the temporary table `listed`."""

from glaneur.store.database import Db

SAME_AND_NO_NEWER = """
    (documents.site, documents.key) = (%(site)s, listed.key) and (window_end < listed_as_of) is not true
"""
# A replay that is not applied has given these a row, but they are new all the same.
TAKE_PROPOSED = """
    update documents set
        format = listed.format, state = listed.state, first_listed_at = now(),
        fetch_id = listed.fetch_id, locator = listed.locator, content_hash = listed.content_hash
    from listed where (site, documents.key, documents.state) = (%(site)s, listed.key, 'proposed')
"""
REOPEN_CHANGED = f"""
    update documents set
        format = listed.format, state = listed.state, claimed_by = null,
        fetch_id = listed.fetch_id, locator = listed.locator, content_hash = listed.content_hash
    from listed
    where {SAME_AND_NO_NEWER} and dismissed_at is null
        and (documents.format <> listed.format or (documents.locator is null) <> (listed.locator is null)
            or listed.locator is not null and documents.content_hash <> listed.content_hash)
"""
# A link whose entry on the listing changed, or that is back on it, is due at once.
NOTE_SEEN = f"""
    update documents set
        url = listed.url, content_hash = listed.content_hash, absences = 0,
        listed_as_of = greatest(listed_as_of, as_of), declared = listed.declared,
        due_at = case
            when documents.content_hash <> listed.content_hash and documents.state <> 'listed' then 'epoch'
            when absences > 0 and gone_at is not null then 'epoch'
            else due_at
        end
    from listed
    where {SAME_AND_NO_NEWER}
        and (documents.url, documents.content_hash, absences, listed_as_of, documents.declared)
            is distinct from
                (listed.url, listed.content_hash, 0, greatest(listed_as_of, as_of), listed.declared)
"""
ADD_UNKNOWN = """
    insert into documents
        (site, key, url, format, fetch_id, locator, content_hash, listed_as_of, declared, state)
    select %(site)s, key, url, format, fetch_id, locator, content_hash, as_of, declared, state from listed
    where not exists (select from documents where (site, key) = (%(site)s, listed.key))
    order by place
"""


def take_in_listed(db: Db, site: str) -> int:
    """Add the unknown documents, and send back to work those that changed. Return how many are new."""
    params = {"site": site}
    taken = db.execute(TAKE_PROPOSED, params).rowcount
    db.execute(REOPEN_CHANGED, params)
    db.execute(NOTE_SEEN, params)
    return taken + db.execute(ADD_UNKNOWN, params).rowcount
