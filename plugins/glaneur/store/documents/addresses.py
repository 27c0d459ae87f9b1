"""The addresses of a document. It keeps its key, its readings and its decisions through all of them."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from psycopg.rows import DictRow

from glaneur.store.database import Db
from glaneur.store.documents import Document
from glaneur.store.runs import Run

RECENT_LISTINGS = 7
MOST_FORMER = 20
HAS_ADDRESS = "(array[key, url, listed_url, address, landing] || former_addresses) && {}::text[]"
"""SQL: one of the texts in an array is the document's key, or has led to it."""

LISTINGS = """
    select run_id, coverage, document_ids from listings join runs on runs.id = run_id
    where site = %(site)s and kind <> 'replay' and run_id <= %(run)s
"""
# A listing that was cut short takes nothing off the last whole one.
LISTED = f"""
    select unnest(document_ids) as id from listings where run_id = %(run)s union all
    select unnest(document_ids)
    from ({LISTINGS} and coverage <> 'partial' order by run_id desc limit 1) as whole
"""
WORKS = """(
    state not in ('failed', 'gone') or failed_stage <> 'fetch'
    or error_class in ('DoubtfulPageError', 'UnreadableError')
)"""
# Its last capture may be a block page, so it is known by the last one that gave records.
KNOWN = """
    select documents.id, coalesce(address, key) as address, coalesce(listed_url, documents.url) as url,
        documents.url as first_url, landing, declared, absences,
        gone_at is not null and dismissed_at is null as gone, listed_until > now() as upcoming,
        reading.id is not null as has_records, content - 'links' - 'images' - 'footer' as content, sha256,
        (select fields ->> 'title' from records where reading_id = reading.id order by part limit 1) as title
    from documents
    left join lateral (
        select id, capture_id from live_readings where document_id = documents.id and discarded is null
        order by verdict in ('accepted', 'pending') desc, fetch_id desc, id desc limit 1
    ) as reading on true
    left join captures on captures.id = coalesce(reading.capture_id, documents.capture_id)
    left join fetches on fetches.id = coalesce(captures.fetch_id, documents.fetch_id)
    where documents.id = any(array(
        select id from documents
        where site = %(site)s and locator is null and not is_alias and replaced_by is null and ({})
    ))
    order by documents.id
"""
RECENT = f"""
    landing is not null and (listed_until > now() or id in (
        select unnest(document_ids) from ({LISTINGS} order by run_id desc limit {RECENT_LISTINGS}) as recent
    ))
"""
AT = """
    id = any(array(
        select id from documents where landing = %(address)s
        union all select id from documents where address = %(address)s
        union all select id from documents where (site, key) = (%(site)s, %(address)s) and address is null
    ))
"""
WAKE_ALIASES = f"""
    update documents as alias set state = 'listed', due_at = null
    where site = %(site)s and is_alias and state = 'discarded' and dismissed_at is null
        and id in (select unnest(document_ids) from listings where run_id = %(run)s)
        and not exists (
            select from documents
            where (site, landing) = (alias.site, alias.landing) and not is_alias
                and id in ({LISTED}) and {WORKS}
        )
"""
# `proposed` is shown nowhere and waits for no work. `drop_replaced` then takes all such rows out at once.
SET_ASIDE = """
    update documents set state = 'proposed', replaced_by = %(known)s, claimed_by = null
    where id = %(newcomer)s and claimed_by = %(worker)s
        and exists (select from documents where id = %(known)s and replaced_by is null for update)
    returning capture_id is null and not is_alias
        and first_listed_at >= (select started_at from runs where id = %(run)s) as counted
"""
TAKE_ADDRESS = f"""
    update documents as known set
        address = coalesce(newcomer.address, newcomer.key),
        former_addresses = case when %(restamped)s then known.former_addresses else array(
            select former
            from unnest(array[coalesce(known.address, known.key), known.landing] || known.former_addresses)
                with ordinality as _ (former, age)
            where former <> coalesce(newcomer.address, newcomer.key)
            group by former order by min(age) limit {MOST_FORMER}
        ) end,
        stamps = coalesce(%(stamps)s, known.stamps),
        url = case when %(restamped)s then known.url else newcomer.url end,
        listed_url = case
            when %(restamped)s then nullif(coalesce(newcomer.listed_url, newcomer.url), known.url)
            else newcomer.listed_url
        end,
        listed_url_since = now(), landing = %(landing)s, absences = 0, format = newcomer.format,
        content_hash = newcomer.content_hash, declared = newcomer.declared,
        listed_as_of = greatest(known.listed_as_of, newcomer.listed_as_of)
    from documents as newcomer where (known.id, newcomer.id) = (%(known)s, %(newcomer)s)
"""
TAKE_FETCH = """
    update documents set
        state = 'fetched', fetch_id = %(fetch)s, due_at = null, claimed_by = null, awaits = null,
        discarded_reason = null, discarded_by = null
    where id = %(known)s and dismissed_at is null
"""


class Moved(NamedTuple):
    key: str
    address: str
    former_addresses: Sequence[str] = ()
    """The latest first."""
    stamps: Sequence[str] = ()


def any_page_forgotten(db: Db) -> bool:
    return bool(db.execute("select from markers where kind = 'page' limit 1").rowcount)


def forgotten_among(db: Db, patterns: Collection[str]) -> set[str]:
    query = "select shape from unnest(%s::text[]) as shape where is_marked('page', shape)"
    return {row["shape"] for row in db.execute(query, (list(patterns),))}


def moved_documents(db: Db, site: str) -> list[Moved]:
    query = f"""
        select {", ".join(Moved._fields)} from documents where site = %s and address is not null order by id
    """
    return [Moved(**row) for row in db.execute(query, (site,))]


def unmoved_among(db: Db, site: str, addresses: Sequence[str]) -> set[str]:
    query = """
        select key from documents
        where site = %s and key = any(%s) and address is null and replaced_by is null
    """
    return {row["key"] for row in db.execute(query, (site, list(addresses)))}


def listed_ids(run: Run) -> set[int]:
    return {row["id"] for row in run.db.execute(LISTED, _of(run))}


def previously_listed_ids(run: Run) -> set[int]:
    query = f"{LISTINGS} and run_id < %(run)s and coverage <> 'partial' order by run_id desc limit 1"
    return {id for row in run.db.execute(query, _of(run)) for id in row["document_ids"]}


def recent_pages(run: Run) -> Iterator[DictRow]:
    """Yield the pages that are still to come or were lately listed, with what they last said."""
    return run.db.cursor().stream(KNOWN.format(RECENT), _of(run))


def pages_at(run: Run, address: str) -> list[DictRow]:
    """Return likewise those that are listed under an address, or whose redirects end there."""
    return run.db.execute(KNOWN.format(AT), _of(run) | {"address": address}).fetchall()


def page_numbered(run: Run, document_id: int) -> DictRow | None:
    return run.db.execute(KNOWN.format("id = %(id)s"), _of(run) | {"id": document_id}).fetchone()


def last_capture(db: Db, document_id: int) -> DictRow | None:
    """Return the `content` of a document's capture, with its `fetch_id` and `fetched_at`."""
    query = """
        select content, captures.fetch_id, fetched_at from documents
        join captures on captures.id = capture_id join fetches on fetches.id = captures.fetch_id
        where documents.id = %s and error_class is distinct from 'CaptureError'
    """
    return db.execute(query, (document_id,)).fetchone()


def can_be_fetched(db: Db, document_id: int) -> bool:
    return bool(db.execute(f"select from documents where id = %s and {WORKS}", (document_id,)).rowcount)


def wake_aliases(run: Run) -> set[int]:
    """Have each listed alias fetched whose document is no longer listed, or no longer answers."""
    return {row["id"] for row in run.db.execute(f"{WAKE_ALIASES} returning id", _of(run))}


def take_address(
    run: Run,
    known: int,
    newcomer: Document,
    *,
    landing: str,
    fetch_id: int,
    restamped: bool,
    stamps: Sequence[str] | None,
) -> bool:
    """Give a document the address and the fetch of a claimed one that is the same. Return whether it did."""
    params = _of(run) | {"known": known, "newcomer": newcomer.id, "worker": newcomer.claimed_by}
    params |= {"landing": landing, "fetch": fetch_id, "restamped": restamped, "stamps": stamps}
    with run.db.transaction():
        run.db.execute("select from sites where name = %(site)s for no key update", params)
        if not (row := run.db.execute(SET_ASIDE, params).fetchone()):
            return False
        run.db.execute(TAKE_ADDRESS, params)
        run.db.execute(TAKE_FETCH, params)
        run.count(new=-row["counted"])
        if not restamped:
            run.note_change()
    return True


def replaced_newcomers(db: Db, site: str) -> dict[int, int]:
    """Return the documents that `take_address` has set aside, each with the one that it is."""
    query = """
        select id, replaced_by from documents
        where site = %s and replaced_by is not null and state = 'proposed'
    """
    return {row["id"]: row["replaced_by"] for row in db.execute(query, (site,))}


def _of(run: Run) -> dict[str, object]:
    return {"site": run.site, "run": run.id}
