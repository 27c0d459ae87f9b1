"""The images that records point to, each fetched once, and posters, which are fetched with their page."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from glaneur.messages import Message
from glaneur.store.claims import Worker
from glaneur.store.database import Db, one
from glaneur.store.masking import as_jsonb

WAITING = "site = %(site)s and tries_left > 0 and due_at <= now()"


class Image(NamedTuple):
    id: int
    url: str


class Scan(NamedTuple):
    """A capture that took OCR, of the document itself or else of its `poster`."""

    fetch_id: int
    content_hash: str
    poster: str | None


def want_images(db: Db, site: str, urls: Collection[str]) -> None:
    """Queue pictures. One that another site has kept is not fetched again, and one that failed is."""
    if urls:
        db.execute(
            """
            insert into images (site, url, fetch_id, tries_left)
            select %s, wanted.url, kept.fetch_id, case when kept.fetch_id is null then 5 else 0 end
            from unnest(%s::text[]) as wanted (url),
                lateral (select max(fetch_id) as fetch_id from images where url = wanted.url) as kept
            on conflict (url, site) do update
                set tries_left = excluded.tries_left, fetch_id = excluded.fetch_id
                where images.fetch_id is null
            """,
            (site, sorted(urls)),
        )


def count_waiting(db: Db, site: str) -> int:
    return int(one(db, f"select count(*) from images where {WAITING}", {"site": site})["count"])


def claim(worker: Worker, site: str) -> Iterator[Image]:
    after = 0
    while rows := worker.claim("images", WAITING, {"site": site}, after, most=1):
        after = rows[0]["id"]
        yield Image(after, rows[0]["url"])


def keep(db: Db, image: Image, fetch_id: int) -> None:
    db.execute(
        "update images set fetch_id = %s, error = null, tries_left = 0, claimed_by = null where id = %s",
        (fetch_id, image.id),
    )


def fail(db: Db, image: Image, error: Message, transient: bool) -> None:
    db.execute(
        "update images set error = %s, tries_left = case when %s then tries_left - 1 else 0 end, "
        "due_at = now() + interval '20 hours', claimed_by = null where id = %s",
        (as_jsonb(error), transient, image.id),
    )


def keep_poster(db: Db, site: str, url: str, fetch_id: int) -> None:
    """Make it the kept picture of its address, so that it is not fetched again as an illustration."""
    db.execute(
        "insert into images (site, url, fetch_id, tries_left) values (%s, %s, %s, 0) "
        "on conflict (url, site) do update set fetch_id = excluded.fetch_id, error = null, tries_left = 0",
        (site, url, fetch_id),
    )


def first_kept(db: Db, site: str, url: str, request_key: str, after: int, before: int | None) -> str | None:
    """Return the blob of a site's first good answer for a picture between two fetches.

    The key finds an address of which the fetch row masks a part.
    """
    row = db.execute(
        """
        select sha256 from fetches join runs on runs.id = run_id
        where fetches.id > %s and (fetches.id < %s::bigint) is not false
            and site = %s and purpose = 'image' and fetches.status = 200 and (url = %s or request_key = %s)
        order by fetches.id limit 1
        """,
        (after, before, site, url, request_key),
    ).fetchone()
    return row["sha256"] if row else None


def has_poster(db: Db, capture_id: int | None) -> bool:
    return bool(
        db.execute("select from captures where id = %s and content ? 'poster'", (capture_id,)).rowcount
    )


def rests_on_poster(db: Db, document_id: int) -> bool:
    """Say whether a document's capture holds words that were read from its poster."""
    query = """
        select from documents join captures on captures.id = capture_id
        where documents.id = %s and content ?& array['poster', 'scanned']
    """
    return bool(db.execute(query, (document_id,)).rowcount)


def scans_among(db: Db, capture_ids: Sequence[int]) -> dict[int, Scan]:
    rows = db.execute(
        "select id, fetch_id, content_hash, content ->> 'poster' as poster from captures "
        "where id = any(%s) and content ?| array['poster', 'scanned']",
        (list(capture_ids),),
    )
    return {row.pop("id"): Scan(**row) for row in rows}


def delete_images(db: Db, urls: Collection[str]) -> None:
    db.execute("delete from images where url = any(%s)", (list(urls),))
