"""Brings a site's documents in line with a listing, which is in the temporary table `listed`."""

from collections.abc import Callable

from glaneur.store.database import Db

SAME_AND_NO_NEWER = """
    (documents.site, documents.key) = (%(site)s, listed.key) and (window_end < listed_as_of) is not true
"""
# A replay that is not applied has given these a row, but they are new all the same.
TAKE_PROPOSED = """
    update documents set
        format = listed.format, state = listed.state, first_listed_at = now(), replaced_by = null,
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
# One that is back at a former address is looked at, and one that only has a new stamp is not.
FOLLOW_ADDRESS = f"""
    update documents set
        address = listed.address,
        former_addresses = case
            when listed.address <> all(former_addresses) then former_addresses
            else documents.address || array_remove(former_addresses, listed.address)
        end,
        due_at = case when listed.address = any(former_addresses) then 'epoch' else due_at end
    from listed where {SAME_AND_NO_NEWER} and documents.address <> listed.address
"""
NEW_URLS = f"""
    select id, documents.url, listed.url as link,
        listed_url = listed.url and listed_url_since < now() - interval '36 hours' as has_lasted
    from documents, listed
    where {SAME_AND_NO_NEWER} and (documents.url <> listed.url or listed_url is not null)
"""
NOTE_URLS = """
    update documents set
        url = new.url, listed_url = nullif(link, new.url),
        listed_url_since = case when listed_url = link then listed_url_since else now() end
    from unnest(%s::bigint[], %s::text[], %s::text[]) as new (id, url, link) where documents.id = new.id
"""
# A link whose entry on the listing changed, or that is back on it, is due at once.
NOTE_SEEN = f"""
    update documents set
        content_hash = listed.content_hash, absences = 0,
        listed_as_of = greatest(listed_as_of, as_of), declared = listed.declared,
        due_at = case
            when documents.content_hash <> listed.content_hash and documents.state <> 'listed' then 'epoch'
            when absences > 0 and gone_at is not null then 'epoch'
            else due_at
        end
    from listed
    where {SAME_AND_NO_NEWER}
        and (documents.content_hash, absences, listed_as_of, documents.declared)
            is distinct from
                (listed.content_hash, 0, greatest(listed_as_of, as_of), listed.declared)
"""
ADD_UNKNOWN = """
    insert into documents
        (site, key, address, url, format, fetch_id, locator, content_hash, listed_as_of, declared, state)
    select %(site)s, key, nullif(address, key), url, format, fetch_id, locator, content_hash, as_of, declared,
        state
    from listed
    where not exists (select from documents where (site, key) = (%(site)s, listed.key))
    order by place
"""


def follow_urls(db: Db, site: str, restamped: Callable[[str, str], bool]) -> bool:
    """Give the documents their listed addresses, and return whether any that is published has changed.

    One that may differ only by a stamp is asked for at once, but published only if it lasts.
    """
    rows = db.execute(NEW_URLS, {"site": site}).fetchall()
    urls = [
        row["url"] if not row["has_lasted"] and restamped(row["url"], row["link"]) else row["link"]
        for row in rows
    ]
    if rows:
        db.execute(NOTE_URLS, ([row["id"] for row in rows], urls, [row["link"] for row in rows]))
    return urls != [row["url"] for row in rows]


def take_in_listed(db: Db, site: str) -> int:
    """Add the unknown documents, and send back to work those that changed. Return how many are new."""
    params = {"site": site}
    taken = db.execute(TAKE_PROPOSED, params).rowcount
    db.execute(REOPEN_CHANGED, params)
    db.execute(FOLLOW_ADDRESS, params)
    db.execute(NOTE_SEEN, params)
    return taken + db.execute(ADD_UNKNOWN, params).rowcount
